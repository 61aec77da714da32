"""A tile rasteriser: ellipses are binned into tiles and blended front to back.

The kernels release the GIL, so callers render several views at once on threads.
"""

import math

import numpy as np
from jaxtyping import Float32, UInt8
from numba import njit

from gsiqa.splat import project as p
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians

TILE = 32
MAX_ALPHA = 0.99
OPAQUE = 1e-4
"""A pixel whose transmittance is below this takes no more colour."""


def render(
    gaussians: Gaussians, camera: Camera, background: tuple[float, float, float] = (0, 0, 0)
) -> Float32[np.ndarray, "height width 3"]:
    """Colours from 0 to about 1, unclipped."""
    splats = p.project(gaussians, camera)
    starts, members = _bin(splats, camera.width, camera.height)
    behind = np.array(background, dtype=np.float32)
    return _blend(splats, starts, members, behind, camera.width, camera.height)


def to_bytes(image: Float32[np.ndarray, "height width 3"]) -> UInt8[np.ndarray, "height width 3"]:
    return (image.clip(0, 1) * 255 + 0.5).astype(np.uint8)


@njit(nogil=True, cache=True)
def _span(centre: float, reach: float, low: int, high: int) -> tuple[int, int]:
    """The pixels within reach of the centre, cut to [low, high)."""
    return math.ceil(max(centre - reach, low)), math.floor(min(centre + reach, high - 1)) + 1


@njit(nogil=True, cache=True)
def _bin(splats: np.ndarray, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Each tile's splats, by a counting sort that keeps their depth order."""
    across, down = -(-width // TILE), -(-height // TILE)
    starts = np.zeros(across * down + 2, np.int64)
    members = np.empty(0, np.int32)
    for filling in (False, True):
        for i in range(len(splats)):
            left, right = _span(splats[i, p.X], splats[i, p.REACH_X], 0, width)
            top, bottom = _span(splats[i, p.Y], splats[i, p.REACH_Y], 0, height)
            for row in range(top // TILE, (bottom - 1) // TILE + 1):
                for column in range(left // TILE, (right - 1) // TILE + 1):
                    tile = row * across + column
                    if filling:
                        members[starts[tile + 1]] = i
                        starts[tile + 1] += 1
                    else:
                        starts[tile + 2] += 1
        if not filling:
            for tile in range(1, len(starts)):
                starts[tile] += starts[tile - 1]
            members = np.empty(starts[-1], np.int32)
    return starts[:-1], members


@njit(nogil=True, cache=True, fastmath=True)
def _blend(
    splats: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    background: np.ndarray,
    width: int,
    height: int,
) -> np.ndarray:
    image = np.zeros((height, width, 3), np.float32)
    clear = np.ones((height, width), np.float32)
    across = -(-width // TILE)
    for tile in range(len(starts) - 1):
        x0, y0 = tile % across * TILE, tile // across * TILE
        x1, y1 = min(x0 + TILE, width), min(y0 + TILE, height)
        open_pixels = (x1 - x0) * (y1 - y0)
        for i in members[starts[tile] : starts[tile + 1]]:
            open_pixels -= _draw(splats[i], image, clear, x0, x1, y0, y1)
            if open_pixels == 0:
                break
    for y in range(height):
        for x in range(width):
            for channel in range(3):
                image[y, x, channel] += clear[y, x] * background[channel]
    return image


@njit(nogil=True, cache=True, fastmath=True, inline="always")
def _draw(
    splat: np.ndarray, image: np.ndarray, clear: np.ndarray, x0: int, x1: int, y0: int, y1: int
) -> int:
    """Blend one splat into a tile, and count the pixels that it closed."""
    xx, xy, yy = splat[p.CONIC_XX], splat[p.CONIC_XY], splat[p.CONIC_YY]
    extent = 2 * math.log(splat[p.OPACITY] / p.MIN_ALPHA)
    ratio_step = math.exp(-xx)
    closed = 0
    top, bottom = _span(splat[p.Y], splat[p.REACH_Y], y0, y1)
    for y in range(top, bottom):
        # Only the chord that this row cuts from the ellipse is visited.
        dy = y - splat[p.Y]
        off_axis = (yy - xy * xy / xx) * dy * dy
        if off_axis >= extent:
            continue
        centre = splat[p.X] - xy / xx * dy
        left, right = _span(centre, math.sqrt((extent - off_axis) / xx), x0, x1)
        # Along a row, neighbours' ratio is a geometric series: two exponentials serve the chord.
        dx = left - centre
        weight = splat[p.OPACITY] * math.exp(-0.5 * (xx * dx * dx + off_axis))
        ratio = math.exp(-xx * (dx + 0.5))
        for x in range(left, right):
            if clear[y, x] >= OPAQUE:
                share = min(weight, MAX_ALPHA) * clear[y, x]
                for channel in range(3):
                    image[y, x, channel] += share * splat[p.RED + channel]
                clear[y, x] -= share
                closed += clear[y, x] < OPAQUE
            weight *= ratio
            ratio *= ratio_step
    return closed
