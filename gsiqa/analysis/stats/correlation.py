"""Correlations that equal SciPy's, with NaN where they are undefined."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

MIN_ROWS = 3
"""Two points always lie on a line."""


def is_defined(scores: np.ndarray, labels: np.ndarray) -> bool:
    return len(scores) >= MIN_ROWS and bool(np.ptp(scores) > 0 and np.ptp(labels) > 0)


def plcc(scores: np.ndarray, labels: np.ndarray) -> float:
    return float(np.corrcoef(scores, labels)[0, 1]) if is_defined(scores, labels) else math.nan


def srcc(scores: np.ndarray, labels: np.ndarray) -> float:
    return plcc(*(pd.Series(values).rank().to_numpy() for values in (scores, labels)))


def of_means(
    scores: np.ndarray, labels: np.ndarray, means: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """PLCC in each of several samples of the rows, from a function that gives their means."""
    x, y = scores - scores.mean(), labels - labels.mean()

    def variance(a: np.ndarray) -> np.ndarray:
        # In a constant sample the subtraction leaves rounding noise, not zero.
        found = means(a * a) - means(a) ** 2
        return np.where(found > 1e-12 * np.mean(a * a), found, 0)

    return from_sums(means(x * y) - means(x) * means(y), variance(x), variance(y))


def from_sums(xy: np.ndarray, xx: np.ndarray, yy: np.ndarray) -> np.ndarray:
    return np.clip(xy / np.sqrt(np.where(xx * yy > 0, xx * yy, np.nan)), -1, 1)
