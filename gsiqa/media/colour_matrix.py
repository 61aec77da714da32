"""The loop over a frame's pixels, by itself so that only a video imports Numba."""

import numpy as np
from jaxtyping import Float32, UInt8, UInt16
from numba import njit

type Plane = UInt16[np.ndarray, "height padded_width"]


@njit(nogil=True, cache=True, fastmath={"contract"})
def transformed(
    y: Plane, u: Plane, v: Plane, width: int, luma_bits: int, affine: Float32[np.ndarray, "3 4"]
) -> UInt8[np.ndarray, "height width 3"]:
    """Each of `affine`'s rows weighs Y, U, V and 1. Only `luma_bits` of a sample of Y count."""
    pixels = np.empty((len(y), 3 * width), np.uint8)
    # As tuples they stay in registers, which lets the compiler vectorise the loop.
    red, green, blue = _row(affine, 0), _row(affine, 1), _row(affine, 2)
    for row in range(len(y)):
        luma, cb, cr, out = y[row], u[row], v[row], pixels[row]
        for x in range(width):
            sample = (
                np.float32(np.uint16(luma[x] & luma_bits)),
                np.float32(cb[x]),
                np.float32(cr[x]),
            )
            out[3 * x] = _level(red, sample)
            out[3 * x + 1] = _level(green, sample)
            out[3 * x + 2] = _level(blue, sample)
    return pixels.reshape(len(y), width, 3)


@njit(inline="always")
def _row(affine: np.ndarray, row: int) -> tuple[float, float, float, float]:
    return affine[row, 0], affine[row, 1], affine[row, 2], affine[row, 3]


@njit(inline="always")
def _level(weights: tuple[float, ...], sample: tuple[np.float32, ...]) -> np.uint8:
    value = weights[1] * sample[1] + weights[0] * sample[0] + weights[2] * sample[2] + weights[3]
    return np.uint8(min(max(np.int32(value), np.int32(0)), np.int32(255)))
