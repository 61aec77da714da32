"""3D Gaussians to coloured ellipses on the screen (EWA splatting, as in Kerbl et al. 2023)."""

import math

import numpy as np
from jaxtyping import Float32, Int32
from numba import njit

from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import DILATION, Gaussians
from gsiqa.splat.harmonics import fill_basis

MIN_ALPHA = 1 / 255

X, Y, CONIC_XX, CONIC_XY, CONIC_YY, OPACITY, RED, GREEN, BLUE, REACH_X, REACH_Y, DEPTH = range(12)


def project(
    gaussians: Gaussians, camera: Camera
) -> tuple[Float32[np.ndarray, "visible 12"], Int32[np.ndarray, " visible"]]:
    """The Gaussians on the image, nearest first: the columns named above, and their numbers."""
    splats, numbers = _project(
        gaussians.means,
        gaussians.scales,
        gaussians.rotations,
        gaussians.opacities,
        gaussians.harmonics,
        np.ascontiguousarray(camera.position, dtype=np.float64),
        np.ascontiguousarray(camera.rotation, dtype=np.float64),
        float(camera.fx),
        float(camera.fy),
        camera.width,
        camera.height,
        float(camera.near),
        float(gaussians.antialiasing or 0),
    )
    # Positive floats sort as their bits do; the index breaks ties the same way on every machine.
    keys = splats[:, DEPTH].view(np.uint32).astype(np.int64) << 32 | np.arange(len(splats))
    order = np.sort(keys) & 0xFFFFFFFF
    return splats.take(order, axis=0), numbers[order]


@njit(nogil=True, cache=True, fastmath=True)
def along_axes(
    vector: tuple[float, float, float], quaternion: np.ndarray, scales: np.ndarray
) -> tuple[float, float, float]:
    """The vector's products with the Gaussian's three scaled axes."""
    a, b, c = vector
    w, x, y, z = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    s = 2 / (w * w + x * x + y * y + z * z)
    return (
        scales[0] * (a + s * (b * (x * y + w * z) + c * (x * z - w * y) - a * (y * y + z * z))),
        scales[1] * (b + s * (a * (x * y - w * z) + c * (y * z + w * x) - b * (x * x + z * z))),
        scales[2] * (c + s * (a * (x * z + w * y) + b * (y * z - w * x) - c * (x * x + y * y))),
    )


@njit(nogil=True, cache=True, fastmath=True)
def jacobian_row(
    axes: np.ndarray, axis: int, slope: float, zoom: float
) -> tuple[float, float, float]:
    """How one screen coordinate moves with the world position."""
    return (
        zoom * (axes[0, axis] - slope * axes[0, 2]),
        zoom * (axes[1, axis] - slope * axes[1, 2]),
        zoom * (axes[2, axis] - slope * axes[2, 2]),
    )


@njit(nogil=True, cache=True, fastmath=True)
def _project(
    means: np.ndarray,
    scales: np.ndarray,
    rotations: np.ndarray,
    opacities: np.ndarray,
    harmonics: np.ndarray,
    position: np.ndarray,
    axes: np.ndarray,
    fx: float,
    fy: float,
    width: int,
    height: int,
    near: float,
    antialiasing: float,
) -> tuple[np.ndarray, np.ndarray]:
    splats, numbers = np.empty((len(means), 12), np.float32), np.empty(len(means), np.int32)
    basis = np.empty(max(16, harmonics.shape[1]), np.float32)
    dilation = antialiasing or DILATION
    # The linearised projection blows up far outside the view, so its slope is clamped there.
    limit_x, limit_y = 0.65 * width / fx, 0.65 * height / fy
    count = 0
    for i in range(len(means)):
        dx, dy, dz = means[i, 0] - position[0], means[i, 1] - position[1], means[i, 2] - position[2]
        depth = dx * axes[0, 2] + dy * axes[1, 2] + dz * axes[2, 2]
        if depth <= near or opacities[i] <= MIN_ALPHA:
            continue
        slope_x = (dx * axes[0, 0] + dy * axes[1, 0] + dz * axes[2, 0]) / depth
        slope_y = (dx * axes[0, 1] + dy * axes[1, 1] + dz * axes[2, 1]) / depth
        row_x = jacobian_row(axes, 0, min(limit_x, max(-limit_x, slope_x)), fx / depth)
        row_y = jacobian_row(axes, 1, min(limit_y, max(-limit_y, slope_y)), fy / depth)
        u0, u1, u2 = along_axes(row_x, rotations[i], scales[i])
        v0, v1, v2 = along_axes(row_y, rotations[i], scales[i])
        xx, yy = u0 * u0 + u1 * u1 + u2 * u2, v0 * v0 + v1 * v1 + v2 * v2
        xy = u0 * v0 + u1 * v1 + u2 * v2
        undilated = max(xx * yy - xy * xy, 0.0)
        xx, yy = xx + dilation, yy + dilation
        inverse, opacity = 1 / (xx * yy - xy * xy), opacities[i]
        if antialiasing:
            # The filter spreads a Gaussian's light, and adds none.
            opacity *= math.sqrt(undilated * inverse)
            if opacity <= MIN_ALPHA:
                continue

        x, y = fx * slope_x + (width - 1) / 2, fy * slope_y + (height - 1) / 2
        extent = 2 * math.log(opacity / MIN_ALPHA)
        reach_x, reach_y = math.sqrt(extent * xx), math.sqrt(extent * yy)
        if x < -reach_x or y < -reach_y or x - reach_x > width - 1 or y - reach_y > height - 1:
            continue

        splat, numbers[count] = splats[count], i
        splat[X], splat[Y], splat[DEPTH], splat[OPACITY] = x, y, depth, opacity
        splat[CONIC_XX], splat[CONIC_YY] = yy * inverse, xx * inverse
        splat[CONIC_XY] = -xy * inverse
        splat[REACH_X], splat[REACH_Y] = reach_x, reach_y
        distance = math.sqrt(dx * dx + dy * dy + dz * dz)
        fill_basis(dx / distance, dy / distance, dz / distance, basis)
        for channel in range(3):
            colour = 0.5
            for k in range(harmonics.shape[1]):
                colour += basis[k] * harmonics[i, k, channel]
            splat[RED + channel] = max(colour, 0.0)
        count += 1
    return splats[:count], numbers[:count]
