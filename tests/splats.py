"""Splats and cameras for the tests."""

import numpy as np

from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians


def cloud(count, seed, coefficients=16):
    rng = np.random.default_rng(seed)
    return Gaussians(
        rng.normal(0, 0.4, (count, 3)),
        np.exp(rng.normal(-2.6, 0.7, (count, 3))),
        rng.normal(size=(count, 4)),
        rng.uniform(0, 1, count),
        rng.normal(0, 0.4, (count, coefficients, 3)),
    )


def rig(count, seed=None):
    """Cameras about the origin: an exact ring, or with a seed, one held by hand."""
    angles = 2 * np.pi * np.arange(count) / count
    places = np.stack([3 * np.cos(angles), 3 * np.sin(angles), np.ones(count)], axis=1)
    shake = np.random.default_rng(seed).normal(0, 0.3 * (seed is not None), (2, count, 3))
    return {
        f"IMG_{i:03}": Camera.looking_at(places[i] + shake[0, i], shake[1, i], 48, 36, 50)
        for i in range(count)
    }


def surface(points, size, seed=0):
    """Round, nearly opaque Gaussians in blotchy colours."""
    rng, count = np.random.default_rng(seed), len(points)
    colours = np.sin(points @ rng.normal(0, 0.2 / size, (3, 3))) + rng.normal(0, 0.3, (count, 3))
    rotations = np.tile([1.0, 0, 0, 0], (count, 1))
    return Gaussians(
        points, np.full((count, 3), size), rotations, np.full(count, 0.9), colours[:, None]
    )


def box(count, sides, centre=(0, 0, 0), seed=0):
    """Points on the six faces."""
    rng, sides = np.random.default_rng(seed), np.array(sides, float)
    points = rng.uniform(-0.5, 0.5, (count, 3))
    faces = rng.choice(3, count, p=(1 / sides) / (1 / sides).sum())
    points[np.arange(count), faces] = rng.choice([-0.5, 0.5], count)
    return points * sides + centre


def room(count):
    """The walls, and the furniture within."""
    pieces = [box(count // 20, (1, 0.8, 0.6), (x, 0.85, z), 1) for x, z in ((-1.4, 1), (1.2, -1))]
    size = 6 / count**0.5
    return surface(box(count, (5, 2.5, 4)), size), surface(np.vstack(pieces), size, 1)
