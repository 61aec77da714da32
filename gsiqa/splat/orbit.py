"""A circle of cameras about a scene, fitted to its Gaussians or to its own cameras."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from gsiqa.splat.camera import NEAR, Camera
from gsiqa.splat.gaussians import Gaussians

AXES = {
    f"{sign}{name}": np.eye(3)[index] * (-1 if sign else 1)
    for index, name in enumerate("xyz")
    for sign in ("", "-")
}
COLMAP_UP = "-y"
NARROWER_FOV_DEGREES = 40
ELEVATION_DEGREES = 15
SAMPLE = 200_000
FAR = 4
"""In median distances from the middle."""
MOST_FLOATERS = 0.05
"""A smaller share of far Gaussians is floaters. A larger one is the scene's surroundings."""


@dataclass(frozen=True)
class Orbit:
    target: Float[np.ndarray, "3"]
    up: Float[np.ndarray, "3"]
    distance: float
    elevation_degrees: float
    fov_degrees: float
    """Horizontal."""
    width: int
    height: int

    def cameras(self, count: int) -> list[Camera]:
        """One circuit in equal steps."""
        # The first camera looks along z where it can, as the first of a COLMAP model does.
        start = AXES["-z"] if abs(self.up[2]) < 0.9 else AXES["x"]
        side = np.cross(self.up, start) / np.linalg.norm(np.cross(self.up, start))
        front, rise = np.cross(side, self.up), math.radians(self.elevation_degrees)
        angles = 2 * np.pi * np.arange(count)[:, None] / count
        level = np.cos(angles) * front + np.sin(angles) * side
        places = self.target + self.distance * (math.cos(rise) * level + math.sin(rise) * self.up)
        lens = (self.width, self.height, self.fov_degrees)
        # The usual near plane would cut away the whole of a small model.
        near = min(NEAR, self.distance / 10)
        return [
            replace(Camera.looking_at(p, self.target, *lens, self.up), near=near) for p in places
        ]


def around_gaussians(gaussians: Gaussians, width: int, height: int, up: str | None = None) -> Orbit:
    """An object is seen whole, and a scene with far surroundings from within. Floaters are not."""
    sample = gaussians.sample(SAMPLE)
    means, weights = sample.means.astype(float), sample.opacities.astype(float) + 1e-6
    target = weighted_quantile(means, weights, 0.5)
    radii = np.linalg.norm(means - target, axis=1)
    distance = weighted_quantile(radii, weights, 0.5)
    far = (radii > FAR * distance) & (distance > 0)
    half_fov = math.radians(NARROWER_FOV_DEGREES) / 2
    if np.average(far, weights=weights) < MOST_FLOATERS:
        weights[far] = 0
        target = (
            weighted_quantile(means, weights, 0.002) + weighted_quantile(means, weights, 0.998)
        ) / 2
        reach = np.linalg.norm(means - target, axis=1) + 2 * sample.scales.max(axis=1)
        distance = (
            1.1 * weighted_quantile(reach, weights, 0.995).clip(min=1e-6) / math.sin(half_fov)
        )
    fov = 2 * math.degrees(math.atan(math.tan(half_fov) * width / min(width, height)))
    upward = AXES[up or gaussians.up or COLMAP_UP]
    return Orbit(target, upward, float(distance), ELEVATION_DEGREES, fov, width, height)


def among_cameras(cameras: Sequence[Camera]) -> Orbit:
    """About the point that the cameras look at, from their usual distance and height.

    Raises ValueError where they look at no common point.
    """
    positions = np.array([camera.position for camera in cameras])
    directions = np.array([camera.direction for camera in cameras])
    # The point nearest to all optical axes, by least squares.
    across = np.eye(3) - directions[:, :, None] * directions[:, None]
    if np.linalg.eigvalsh(across.mean(axis=0))[0] < 0.05:
        raise ValueError("they all look much the same way")
    target = np.linalg.solve(across.sum(axis=0), np.einsum("nij,nj->i", across, positions))
    offsets = positions - target
    if np.mean(np.einsum("ni,ni->n", offsets, directions) < -1e-9) < 2 / 3:
        raise ValueError("they look outwards")
    up = _up_of(cameras)
    distances = np.linalg.norm(offsets, axis=1)
    rise = np.median(np.arctan2(offsets @ up, np.linalg.norm(np.cross(offsets, up), axis=1)))
    first = cameras[0]
    fov = 2 * math.degrees(math.atan(first.width / 2 / first.fx))
    elevation = float(np.clip(np.degrees(rise), -80, 80))
    return Orbit(target, up, float(np.median(distances)), elevation, fov, first.width, first.height)


def _up_of(cameras: Sequence[Camera]) -> Float[np.ndarray, "3"]:
    """People hold cameras level, so up is square to every x axis, however far they look down."""
    rights, downs = (np.array([c.rotation[:, axis] for c in cameras]) for axis in (0, 1))
    spreads, axes = np.linalg.eigh(rights.T @ rights / len(cameras))
    mean_up = -downs.mean(axis=0)
    if spreads[1] > 4 * spreads[0] + 0.01:
        return axes[:, 0] * math.copysign(1, axes[:, 0] @ mean_up)
    if np.linalg.norm(mean_up) < 0.1:
        raise ValueError("they agree on no upward direction")
    return mean_up / np.linalg.norm(mean_up)


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    return np.quantile(values, share, axis=0, weights=weights, method="inverted_cdf")
