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
