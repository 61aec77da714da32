"""Correlations that equal SciPy's, with NaN where they are undefined."""

import math

import numpy as np
import pandas as pd

from gsiqa.analysis.stats import resampled
from gsiqa.analysis.stats.bootstrap import SceneBootstrap
from gsiqa.analysis.stats.resampled import MIN_ROWS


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
    # Importing scipy.stats takes half a second. A draw of one scene is all rows, once each.
    return float(resampled.krcc(scores, labels, SceneBootstrap(np.zeros(len(scores)), draws=1))[0])


def within_scene_srcc(scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray) -> float:
    """The mean over the scenes in which SRCC is defined."""
    each = resampled.srcc_of_each(scores, labels, pd.factorize(scenes)[0])
    return float(pd.Series(each).mean())


def _ranks(values: np.ndarray) -> np.ndarray:
    return pd.Series(values).rank().to_numpy()
