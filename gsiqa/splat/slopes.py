"""How the squared error of a view depends on each parameter of each Gaussian."""

import numpy as np
from jaxtyping import Float32
from numba import njit

from gsiqa.splat import contribution as c
from gsiqa.splat import project as p
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians

PLACE, SCALE, TURN, COLOUR = (slice(first, first + 3) for first in range(0, 12, 3))
"""Along or about the Gaussian's own axes: in the world's units, in log scale and in radians."""
OPACITY = 12
"""As a logarithm, so its curvature is the squared error of leaving the Gaussian out."""
WEIGHT = 13
"""Among the curvatures: the Gaussian's share in all pixels."""

type Slopes = Float32[np.ndarray, "n 2 14"]
"""For each parameter, the descent, and an estimate of the Gauss-Newton curvature."""


def slopes(gaussians: Gaussians, camera: Camera, target: c.Layers) -> tuple[Slopes, np.ndarray]:
    """Of the Gaussians that show, and their numbers."""
    splats, numbers = p.project(gaussians, camera)
    sums = c.contributions(splats, camera, target)
    shown = np.flatnonzero(sums[:, c.WEIGHT] > 0)
    splats, sums, numbers = splats[shown], sums[shown], numbers[shown]
    lens = np.array([camera.fx, camera.fy, camera.width, camera.height], float)
    axes = np.ascontiguousarray(camera.rotation, float)
    shapes = gaussians.scales[numbers], gaussians.rotations[numbers]
    return _chained(splats, sums, *shapes, axes, lens), numbers


@njit(nogil=True, cache=True, fastmath=True)
def _chained(
    splats: np.ndarray,
    sums: np.ndarray,
    scales: np.ndarray,
    rotations: np.ndarray,
    axes: np.ndarray,
    lens: np.ndarray,
) -> np.ndarray:
    """From the screen back to the world. A curvature takes the loss to be spread as a Gaussian."""
    found, unit = np.empty((len(splats), 2, 14), np.float32), np.ones(3, np.float32)
    pulls, conics = np.empty((3, 3)), np.empty((3, 3))
    fx, fy, width, height = lens
    for i in range(len(splats)):
        splat, own, pull, curve = splats[i], sums[i], found[i, 0], found[i, 1]
        slope_x = min(max(splat[p.X] / width - 0.5, -0.65), 0.65) * width / fx
        slope_y = min(max(splat[p.Y] / height - 0.5, -0.65), 0.65) * height / fy
        u = p.along_axes(p.jacobian_row(axes, 0, slope_x, fx / splat[p.DEPTH]), rotations[i], unit)
        v = p.along_axes(p.jacobian_row(axes, 1, slope_y, fy / splat[p.DEPTH]), rotations[i], unit)
        for j in range(3):
            for k in range(3):
                xx, xy, yy = u[j] * u[k], u[j] * v[k] + v[j] * u[k], v[j] * v[k]
                pulls[j, k] = xx * own[c.PULL_XX] + xy * own[c.PULL_XY] + yy * own[c.PULL_YY]
                conics[j, k] = xx * splat[p.CONIC_XX] + xy * splat[p.CONIC_XY]
                conics[j, k] += yy * splat[p.CONIC_YY]
        loss = own[c.LOSS]
        for axis in range(3):
            j, k, variance = (axis + 1) % 3, (axis + 2) % 3, scales[i, axis] ** 2
            pull[axis] = u[axis] * own[c.PULL_X] + v[axis] * own[c.PULL_Y]
            curve[axis] = loss * conics[axis, axis] / 2
            pull[3 + axis] = variance * pulls[axis, axis]
            curve[3 + axis] = loss * 0.75 * (variance * conics[axis, axis]) ** 2
            unevenness = scales[i, j] ** 2 - scales[i, k] ** 2
            pull[6 + axis] = unevenness * pulls[j, k]
            spread = conics[j, j] * conics[k, k] + 2 * conics[j, k] ** 2
            curve[6 + axis] = loss * unevenness**2 * spread / 4
            pull[9 + axis], curve[9 + axis] = own[c.PULL_RED + axis], own[c.SQUARED_WEIGHT]
        pull[OPACITY], curve[OPACITY] = own[c.PULL_OPACITY], loss
        pull[WEIGHT], curve[WEIGHT] = 0, own[c.WEIGHT]
    return found
