"""SciPy's correlations, with NaN where they are undefined."""

import math

import numpy as np
import pandas as pd
import scipy  # Its `stats` loads on first use, and takes half a second.

MIN_ROWS = 3
"""Two points always lie on a line."""


def is_defined(scores: np.ndarray, labels: np.ndarray) -> bool:
    return len(scores) >= MIN_ROWS and bool(np.ptp(scores) > 0 and np.ptp(labels) > 0)


def plcc(scores: np.ndarray, labels: np.ndarray) -> float:
    return float(np.corrcoef(scores, labels)[0, 1]) if is_defined(scores, labels) else math.nan


def srcc(scores: np.ndarray, labels: np.ndarray) -> float:
    return plcc(_ranks(scores), _ranks(labels))


def krcc(scores: np.ndarray, labels: np.ndarray) -> float:
    """Kendall's tau-b."""
    if not is_defined(scores, labels):
        return math.nan
    return float(scipy.stats.kendalltau(scores, labels)[0])


def srcc_of_each(scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    """SRCC inside each scene, for scenes numbered from 0."""
    sizes = np.bincount(scenes)
    ranks = pd.DataFrame({"x": scores, "y": labels}).groupby(scenes).rank().to_numpy()
    x, y = ranks.T - (sizes[scenes] + 1) / 2
    xx, xy, yy = (np.bincount(scenes, product) for product in (x * x, x * y, y * y))
    return xy / np.sqrt(np.where((sizes >= MIN_ROWS) & (xx * yy > 0), xx * yy, np.nan))


def within_scene_srcc(scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray) -> float:
    """The mean over the scenes in which SRCC is defined."""
    each = srcc_of_each(scores, labels, pd.factorize(scenes)[0])
    return float(pd.Series(each).mean())


def _ranks(values: np.ndarray) -> np.ndarray:
    return pd.Series(values).rank().to_numpy()
