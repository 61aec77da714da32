"""Splats and cameras for the tests."""

import numpy as np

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
