"""A tile rasteriser: ellipses are binned into tiles and blended front to back.

The kernels release the GIL, so threads can share one view's rows of tiles, or take a view each.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from jaxtyping import Float32, UInt8
from numba import njit

from gsiqa.io.colours import Colour
from gsiqa.runtime.hardware import cores
from gsiqa.splat import project as p
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians

TILE = 32
BATCH = 16384
"""Splats binned at once. It bounds the bins' memory, and later batches skip the closed tiles."""
MOST_THREADS = 8
MAX_ALPHA = 0.99
OPAQUE = 1e-4
"""A pixel whose transmittance is below this takes no more colour."""


def render(
    gaussians: Gaussians, camera: Camera, background: Colour = (0, 0, 0), threads: int = 1
) -> Float32[np.ndarray, "height width 3"]:
    """Colours from 0 to about 1, unclipped. They do not depend on the number of threads."""
    return render_with_alpha(gaussians, camera, background, threads)[0]


def render_with_alpha(
    gaussians: Gaussians, camera: Camera, background: Colour, threads: int = 1
) -> tuple[Float32[np.ndarray, "height width 3"], Float32[np.ndarray, "height width"]]:
    image, clear = blended(p.project(gaussians, camera)[0], camera, threads)
    _add_background(image, clear, np.array(background, dtype=np.float32))
    return image, 1 - clear


def blended(splats: np.ndarray, camera: Camera, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Projected Gaussians as colour on black, and the transmittance that is left."""
    image = np.zeros((camera.height, camera.width, 3), np.float32)
    clear = np.ones((camera.height, camera.width), np.float32)
    heights, widths = (np.diff([*range(0, side, TILE), side]) for side in clear.shape)

    def draw_rows(first: int) -> None:
        open_pixels = np.zeros((len(heights), len(widths)), np.int64)
        open_pixels[first::threads] = np.outer(heights[first::threads], widths)
        for start in range(0, len(splats), BATCH):
            batch = splats[start : start + BATCH]
            starts, members = _bin(batch, open_pixels, camera.width, camera.height)
            _blend(batch, starts, members, open_pixels.ravel(), image, clear)

    with ThreadPoolExecutor(threads) as pool:
        list((pool.map if threads > 1 else map)(draw_rows, range(threads)))
    return image, clear


def view_by_view[View, T](work: Callable[[View], T], views: Iterable[View]) -> Iterator[T]:
    """A core to a view, which also shares out the projection. Few results are held at once."""
    threads = min(cores(), MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, views, buffersize=threads)


def to_bytes(image: Float32[np.ndarray, "*shape"]) -> UInt8[np.ndarray, "*shape"]:
    return (image.clip(0, 1) * 255 + 0.5).astype(np.uint8)


@njit(nogil=True, cache=True)
def span(centre: float, reach: float, low: int, high: int) -> tuple[int, int]:
    """The pixels within reach of the centre, cut to [low, high)."""
    return math.ceil(max(centre - reach, low)), math.floor(min(centre + reach, high - 1)) + 1


@njit(nogil=True, cache=True)
def _bin(
    splats: np.ndarray, open_pixels: np.ndarray, width: int, height: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each open tile's splats, by a counting sort that keeps their depth order."""
    down, across = open_pixels.shape
    starts = np.zeros(across * down + 2, np.int64)
    members = np.empty(0, np.int32)
    for filling in (False, True):
        for i in range(len(splats)):
            left, right = span(splats[i, p.X], splats[i, p.REACH_X], 0, width)
            top, bottom = span(splats[i, p.Y], splats[i, p.REACH_Y], 0, height)
            for row in range(top // TILE, (bottom - 1) // TILE + 1):
                for column in range(left // TILE, (right - 1) // TILE + 1):
                    if open_pixels[row, column] == 0:
                        continue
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
    open_pixels: np.ndarray,
    image: np.ndarray,
    clear: np.ndarray,
) -> None:
    height, width = clear.shape
    across = -(-width // TILE)
    for tile in range(len(starts) - 1):
        x0, y0 = tile % across * TILE, tile // across * TILE
        x1, y1 = min(x0 + TILE, width), min(y0 + TILE, height)
        for i in members[starts[tile] : starts[tile + 1]]:
            open_pixels[tile] -= _draw(splats[i], image, clear, x0, x1, y0, y1)
            if open_pixels[tile] == 0:
                break


@njit(nogil=True, cache=True, fastmath=True)
def _add_background(image: np.ndarray, clear: np.ndarray, background: np.ndarray) -> None:
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            for channel in range(3):
                image[y, x, channel] += clear[y, x] * background[channel]


@njit(nogil=True, cache=True, fastmath=True, inline="always")
def _draw(
    splat: np.ndarray, image: np.ndarray, clear: np.ndarray, x0: int, x1: int, y0: int, y1: int
) -> int:
    """Blend one splat into a tile, and count the pixels that it closed."""
    extent = 2 * math.log(splat[p.OPACITY] / p.MIN_ALPHA)
    ratio_step = math.exp(-splat[p.CONIC_XX])
    closed = 0
    top, bottom = span(splat[p.Y], splat[p.REACH_Y], y0, y1)
    for y in range(top, bottom):
        left, right, weight, ratio = chord(splat, extent, y, x0, x1)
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


@njit(nogil=True, cache=True, fastmath=True, inline="always")
def chord(
    splat: np.ndarray, extent: float, y: int, x0: int, x1: int
) -> tuple[int, int, float, float]:
    """The pixels that a row cuts from an ellipse, the first's weight, and the next's ratio to it.

    Along a row, neighbours' ratio is a geometric series, so two exponentials serve the chord.
    """
    xx, xy, yy = splat[p.CONIC_XX], splat[p.CONIC_XY], splat[p.CONIC_YY]
    dy = y - splat[p.Y]
    off_axis = (yy - xy * xy / xx) * dy * dy
    if off_axis >= extent:
        return 0, 0, 0.0, 0.0
    centre = splat[p.X] - xy / xx * dy
    left, right = span(centre, math.sqrt((extent - off_axis) / xx), x0, x1)
    dx = left - centre
    weight = splat[p.OPACITY] * math.exp(-0.5 * (xx * dx * dx + off_axis))
    return left, right, weight, math.exp(-xx * (dx + 0.5))
