"""What each Gaussian adds to a view, from a second pass over its finished picture."""

import math
from collections.abc import Iterable

import numpy as np
from jaxtyping import Float32
from numba import njit

from gsiqa.splat import project as p
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.render import MAX_ALPHA, OPAQUE, blended, chord, span

WEIGHT, SQUARED_WEIGHT, LOSS = range(3)
"""Sums over a Gaussian's pixels: of its share in them, of that squared, and of the squared change
if it were gone."""
PULL_OPACITY, PULL_X, PULL_Y, PULL_XX, PULL_XY, PULL_YY, PULL_RED = range(3, 10)
"""The descent of the squared error: in log opacity, on the screen in place and covariance, and in
three colours."""
ALPHA_WEIGHT = 0.5
"""What coverage counts beside a colour, so that a model stays solid on any background."""

type Layers = Float32[np.ndarray, "height width 4"]
"""Colour on black, and transmittance."""


def layers(splats: np.ndarray, camera: Camera) -> Layers:
    return np.dstack(blended(splats, camera))


def contributions(
    splats: np.ndarray, camera: Camera, target: Layers | None = None
) -> Float32[np.ndarray, "visible 12"]:
    """With the columns named above, for projected Gaussians."""
    left = layers(splats, camera)
    errors = np.zeros_like(left) if target is None else target - left
    return _sums(splats, left, errors)


def visibility(gaussians: Gaussians, cameras: Iterable[Camera]) -> Float32[np.ndarray, " n"]:
    """The share of each Gaussian that nothing hides, in the view where that is largest."""
    best = np.zeros(len(gaussians), np.float32)
    for camera in cameras:
        splats, numbers = p.project(gaussians, camera)
        xx, xy, yy = splats[:, p.CONIC_XX : p.CONIC_YY + 1].T
        whole = 2 * np.pi * splats[:, p.OPACITY] / np.sqrt((xx * yy - xy * xy).clip(min=1e-20))
        best[numbers] = np.maximum(best[numbers], contributions(splats, camera)[:, WEIGHT] / whole)
    return best


@njit(nogil=True, cache=True, fastmath=True)
def _sums(splats: np.ndarray, behind: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Peels the picture from the front, so that `behind` holds what the later Gaussians add."""
    height, width = behind.shape[:2]
    sums = np.zeros((len(splats), 12), np.float32)
    clear = np.ones((height, width), np.float32)
    for i in range(len(splats)):
        splat, own = splats[i], sums[i]
        xx, xy, yy = splat[p.CONIC_XX], splat[p.CONIC_XY], splat[p.CONIC_YY]
        extent, ratio_step = 2 * math.log(splat[p.OPACITY] / p.MIN_ALPHA), math.exp(-xx)
        top, bottom = span(splat[p.Y], splat[p.REACH_Y], 0, height)
        for y in range(top, bottom):
            left, right, weight, ratio = chord(splat, extent, y, 0, width)
            for x in range(left, right):
                if clear[y, x] >= OPAQUE:
                    alpha = min(weight, MAX_ALPHA)
                    share, odds = alpha * clear[y, x], alpha / (1 - alpha)
                    clear[y, x] -= share
                    change = -ALPHA_WEIGHT * odds * behind[y, x, 3]
                    loss, pull = change * change, ALPHA_WEIGHT * change * errors[y, x, 3]
                    for channel in range(3):
                        added = share * splat[p.RED + channel]
                        behind[y, x, channel] -= added
                        change = added - odds * behind[y, x, channel]
                        loss += change * change
                        pull += change * errors[y, x, channel]
                        own[PULL_RED + channel] += share * errors[y, x, channel]
                    dx, dy = x - splat[p.X], y - splat[p.Y]
                    across, down = xx * dx + xy * dy, xy * dx + yy * dy
                    own[WEIGHT] += share
                    own[SQUARED_WEIGHT] += share * share
                    own[LOSS] += loss
                    own[PULL_OPACITY] += pull
                    own[PULL_X] += pull * across
                    own[PULL_Y] += pull * down
                    own[PULL_XX] += pull * across * across
                    own[PULL_XY] += pull * across * down
                    own[PULL_YY] += pull * down * down
                weight *= ratio
                ratio *= ratio_step
    return sums
