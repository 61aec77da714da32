"""Surfaces covered with flat, textured, slightly glossy Gaussians."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC

type Points = Float[np.ndarray, "n 3"]
type Surface = Callable[[np.ndarray, np.ndarray], Points]
"""A map from the unit square into space."""

SUN = np.array([0.45, 0.3, 0.84])
SPACING = 0.028
"""The usual distance between neighbouring Gaussians: about two pixels in the demo's views."""


def cover(
    surface: Surface, paint: Callable[[Points], Points], rng: np.random.Generator, spacing: float
) -> Gaussians:
    """Spread Gaussians evenly by area, each lying in the surface."""
    u, v = rng.random((2, 4096))
    areas = np.linalg.norm(_tangents(surface, u, v)[2], axis=1)
    # A low-discrepancy sequence leaves fewer holes than random points do.
    steps = np.arange(int(areas.max() / spacing**2))
    u, v = (steps * 0.7548776662) % 1, (steps * 0.5698402910) % 1
    points, along, normals = _tangents(surface, u, v)
    kept = np.linalg.norm(normals, axis=1) > areas.max() * ((steps * 0.6180339887) % 1)
    points, along, normals = points[kept], _unit(along[kept]), _unit(normals[kept])

    count = len(points)
    frames = Rotation.from_matrix(np.stack([along, np.cross(normals, along), normals], axis=2))
    spin = Rotation.from_rotvec(np.outer(rng.uniform(0, np.pi, count), (0, 0, 1)))
    size = 0.8 * spacing * np.exp(rng.normal(0, 0.25, count))
    stretch = np.exp(rng.uniform(0, 0.7, count))
    light = 0.62 + 0.45 * np.abs(normals @ SUN)

    harmonics = np.zeros((count, 9, 3))
    harmonics[:, 0] = (paint(points) * light[:, None] - 0.5) / DC
    # Degree 1 brightens a surface seen head-on; degree 2 adds a faint sheen.
    harmonics[:, 1:4] = 0.1 * (normals[:, [1, 2, 0]] * (1, -1, 1))[:, :, None]
    harmonics[:, 4:] = rng.normal(0, 0.02, (1, 5, 3)) + rng.normal(0, 0.01, (count, 5, 1))
    return Gaussians(
        means=points,
        scales=np.stack([size * stretch, size / stretch, 0.1 * size], axis=1),
        rotations=(frames * spin).as_quat(scalar_first=True),
        opacities=rng.uniform(0.7, 1, count),
        harmonics=harmonics,
    )


def ground(radius: float, relief: float, rng: np.random.Generator) -> Surface:
    waves, phases = rng.normal(0, 1.6, (2, 4)), rng.uniform(0, 2 * np.pi, 4)

    def surface(u: np.ndarray, v: np.ndarray) -> Points:
        points = _ring(radius * u, v, 0 * u)
        points[:, 2] = relief * np.sin(points[:, :2] @ waves + phases).mean(axis=1)
        return points

    return surface


def ball(size: float) -> Surface:
    return lambda u, v: _ring(size * np.sin(np.pi * u), v, size * (1 + np.cos(np.pi * u)))


def cone(size: float) -> Surface:
    return lambda u, v: _ring(size * u, v, 2.6 * size * (1 - u))


def vase(size: float) -> Surface:
    return lambda u, v: _ring(size * (0.6 + 0.25 * np.sin(7 * u)), v, 2.8 * size * (1 - u))


def hoop(size: float) -> Surface:
    def surface(u: np.ndarray, v: np.ndarray) -> Points:
        turn = 2 * np.pi * u
        flat = _ring(size * (1 + 0.3 * np.cos(turn)), v, -0.3 * size * np.sin(turn))
        return flat[:, [2, 0, 1]] + (0, 0, 1.3 * size)

    return surface


def block(size: float) -> Surface:
    def surface(u: np.ndarray, v: np.ndarray) -> Points:
        directions = _ring(np.sin(2.3 * u), v, np.cos(2.3 * u))
        corner = np.linalg.norm(directions, ord=10, axis=1, keepdims=True)
        return 0.8 * size * (directions / corner + (0, 0, 0.85))

    return surface


def wall(radius: float, height: float) -> Surface:
    return lambda u, v: _ring(radius + 0 * u, v, height * u - 0.2)


def _ring(radius: np.ndarray, turn: np.ndarray, height: np.ndarray) -> Points:
    angle = 2 * np.pi * turn
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), height], axis=1)


def _tangents(surface: Surface, u: np.ndarray, v: np.ndarray) -> tuple[Points, Points, Points]:
    """Points, one tangent, and the normal whose length is the local area."""
    step = 1e-5
    points = surface(u, v)
    along, across = (surface(u + step, v) - points) / step, (surface(u, v + step) - points) / step
    return points, along, np.cross(along, across)


def _unit(vectors: Points) -> Points:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
