"""SciPy's correlations, with NaN where they are undefined."""

import math

import numpy as np
from scipy import stats

MIN_ROWS = 3
"""Two points always lie on a line."""


def is_defined(scores: np.ndarray, labels: np.ndarray) -> bool:
    return len(scores) >= MIN_ROWS and bool(np.ptp(scores) > 0 and np.ptp(labels) > 0)


def plcc(scores: np.ndarray, labels: np.ndarray) -> float:
    return float(np.corrcoef(scores, labels)[0, 1]) if is_defined(scores, labels) else math.nan


def srcc(scores: np.ndarray, labels: np.ndarray) -> float:
    return plcc(stats.rankdata(scores), stats.rankdata(labels))


def krcc(scores: np.ndarray, labels: np.ndarray) -> float:
    """Kendall's tau-b."""
    return float(stats.kendalltau(scores, labels)[0]) if is_defined(scores, labels) else math.nan


def within_scene_srcc(scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray) -> float:
    """The mean over the scenes in which SRCC is defined."""
    order = np.argsort(scenes, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(scenes[order])) + 1)
    values = [srcc(scores[g], labels[g]) for g in groups if is_defined(scores[g], labels[g])]
    return float(np.mean(values)) if values else math.nan
