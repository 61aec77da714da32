"""What each Gaussian adds to a view, from a second pass over its finished picture."""

import math
from collections.abc import Iterable

import numpy as np
from jaxtyping import Float, Float32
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
) -> Float[np.ndarray, "visible 12"]:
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


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _sums(splats: np.ndarray, behind: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Peels the picture from the front, so that `behind` holds what the later Gaussians add."""
    height, width = behind.shape[:2]
    sums = np.zeros((len(splats), 12))
    clear = np.ones((height, width), np.float32)
    for i in range(len(splats)):
        splat = splats[i]
        xx, xy, yy = splat[p.CONIC_XX], splat[p.CONIC_XY], splat[p.CONIC_YY]
        extent, ratio_step = 2 * math.log(splat[p.OPACITY] / p.MIN_ALPHA), math.exp(-xx)
        red, green, blue = splat[p.RED], splat[p.GREEN], splat[p.BLUE]
        top, bottom = span(splat[p.Y], splat[p.REACH_Y], 0, height)
        for y in range(top, bottom):
            left, right, weight, ratio = chord(splat, extent, y, 0, width)
            # A row's sums stay in registers. The pull's moments in x give all of its six sums.
            shares = squares = loss = pulls = by_x = by_xx = reds = greens = blues = 0.0
            for x in range(np.uintp(left), np.uintp(max(left, right))):
                if clear[y, x] >= OPAQUE:
                    alpha, rest, error = min(weight, MAX_ALPHA), behind[y, x], errors[y, x]
                    share, odds = alpha * clear[y, x], alpha / (1 - alpha)
                    clear[y, x] -= share
                    r, g, b = rest[0] - share * red, rest[1] - share * green, rest[2] - share * blue
                    rest[0], rest[1], rest[2] = r, g, b
                    r, g, b = (
                        share * red - odds * r,
                        share * green - odds * g,
                        share * blue - odds * b,
                    )
                    a = -ALPHA_WEIGHT * odds * rest[3]
                    pull = r * error[0] + g * error[1] + b * error[2] + ALPHA_WEIGHT * a * error[3]
                    dx = float(x) - splat[p.X]
                    shares, squares = shares + share, squares + share * share
                    loss += r * r + g * g + b * b + a * a
                    pulls, by_x, by_xx = pulls + pull, by_x + pull * dx, by_xx + pull * dx * dx
                    reds, greens = reds + share * error[0], greens + share * error[1]
                    blues += share * error[2]
                weight *= ratio
                ratio *= ratio_step
            if shares:
                dy = y - splat[p.Y]
                moments = pulls, by_x, pulls * dy, by_xx, by_x * dy, pulls * dy * dy
                for k, value in enumerate((shares, squares, loss, *moments, reds, greens, blues)):
                    sums[i, k] += value
        # From moments about the centre to slopes, through the inverse covariance.
        mx, my, mxx, mxy, myy = sums[i, PULL_X : PULL_YY + 1]
        sums[i, PULL_X], sums[i, PULL_Y] = xx * mx + xy * my, xy * mx + yy * my
        sums[i, PULL_XX] = xx * xx * mxx + 2 * xx * xy * mxy + xy * xy * myy
        sums[i, PULL_XY] = xx * xy * mxx + (xx * yy + xy * xy) * mxy + xy * yy * myy
        sums[i, PULL_YY] = xy * xy * mxx + 2 * xy * yy * mxy + yy * yy * myy
    return sums
