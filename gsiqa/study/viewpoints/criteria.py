"""How far held-out views lie from the training views: the paper's Eqs. 1 to 5."""

from typing import Literal

import numpy as np
import pandas as pd
from jaxtyping import Float
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

NEIGHBOURS = 10
NOISE = 1e-5
"""Differences below this, in units of the cameras' spread, are rounding in the files."""

type Angle = Literal["smallest", "printed"]
type Poses = Float[np.ndarray, "n 6"]
"""Positions of unit spread, then unit viewing directions."""


def criteria(held_out: Poses, training: Poses, angle: Angle = "smallest") -> pd.DataFrame:
    """The four criteria from 0 to 1, and their mean, `score`."""
    distances = np.sort(cdist(held_out[:, :3], training[:, :3]), axis=1)
    density = 1 / (distances[:, :NEIGHBOURS].mean(axis=1) + 1e-8)
    # arccos would magnify rounding near 0 and 180 degrees.
    apart, opposed = (cdist(held_out[:, 3:], sign * training[:, 3:]) for sign in (1, -1))
    angles = 2 * np.arctan2(apart, opposed)
    table = pd.DataFrame(
        {
            "distance": (_over_largest(distances[:, 0]) + _over_largest(distances.mean(axis=1)))
            / 2,
            "sparsity": _over_range(-density),
            "outside": [float(_outside(pose[:3], training[:, :3])) for pose in held_out],
            "direction": _over_range(angles.max(1) if angle == "printed" else angles.min(1)),
        }
    )
    return table.assign(score=table.mean(axis=1))


def _over_largest(values: np.ndarray) -> np.ndarray:
    return values / values.max() if values.max() > NOISE else np.zeros_like(values)


def _over_range(values: np.ndarray) -> np.ndarray:
    """Equal values make the paper's formula 0/0. They favour no view, so all get 0."""
    if np.ptp(values) <= NOISE * max(1.0, float(abs(values).max())):
        return np.zeros_like(values)
    return (values - values.min()) / np.ptp(values)


def _outside(point: np.ndarray, corners: np.ndarray) -> bool:
    """Whether no convex combination gives the point. Unlike a 3D hull, it suits flat rigs too."""
    _, residual = nnls(np.vstack([corners.T, np.ones(len(corners))]), np.append(point, 1))
    return bool(residual > NOISE)
