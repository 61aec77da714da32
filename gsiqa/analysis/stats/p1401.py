"""The comparisons of ITU-T P.1401, after the logistic map.

They take rows as independent, so with many rows to a scene they find differences too readily.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtr

from gsiqa.analysis.stats.correlation import plcc
from gsiqa.analysis.stats.logistic import PARAMETERS, fit_logistic


@dataclass(frozen=True)
class _Figures:
    plcc_fitted: float = math.nan
    rmse: float = math.nan
    rmse_star: float = math.nan
    """Only the part of each error that lies outside the label's own 95% interval."""
    outlier_ratio: float = math.nan


def p1401(
    pairs: pd.DataFrame, scores: pd.DataFrame, labels: np.ndarray, ci95: np.ndarray | None = None
) -> pd.DataFrame:
    """For each pair `a, b`, both figures and an uncorrected two-sided p for each statistic."""
    columns = {name: scores[name].to_numpy(float) for name in scores}

    @cache
    def figures(name: str, mask: bytes) -> _Figures:
        keep = np.frombuffer(mask, bool)
        return _figures(columns[name][keep], labels[keep], None if ci95 is None else ci95[keep])

    tests = {"plcc_fitted": _correlation_p, "rmse": _rmse_p}
    if ci95 is not None:
        tests |= {"rmse_star": _rmse_p, "outlier_ratio": _proportion_p}
    rows = []
    for a, b in zip(pairs["a"], pairs["b"], strict=True):
        keep = np.isfinite(columns[a]) & np.isfinite(columns[b]) & np.isfinite(labels)
        row: dict[str, float] = {}
        for name, test in tests.items():
            first, second = (getattr(figures(each, keep.tobytes()), name) for each in (a, b))
            undefined = math.isnan(first + second)
            p = math.nan if undefined else 1.0
            if not undefined and first != second:
                p = test(first, second, keep.sum())
            row |= {f"{name}_a": first, f"{name}_b": second, f"p1401_{name}_p": p}
        rows.append(row)
    return pd.DataFrame(rows, index=pairs.index)


def _figures(scores: np.ndarray, labels: np.ndarray, ci95: np.ndarray | None) -> _Figures:
    if (fit := fit_logistic(scores, labels)) is None:
        return _Figures()

    def rmse(errors: np.ndarray) -> float:
        return math.sqrt(np.square(errors).sum() / (len(errors) - PARAMETERS))

    correlation = plcc(fit.rising, labels)
    if ci95 is None or np.isnan(ci95).any():
        return _Figures(correlation, rmse(fit.errors))
    beyond = (abs(fit.errors) - ci95).clip(min=0)
    return _Figures(correlation, rmse(fit.errors), rmse(beyond), float((beyond > 0).mean()))


def _correlation_p(first: float, second: float, rows: int) -> float:
    """Fisher's z, against the normal distribution."""
    a, b = np.arctanh(np.clip([first, second], 1e-12 - 1, 1 - 1e-12))
    return 2 * float(ndtr(-abs(a - b) / math.sqrt(2 / (rows - 3))))


def _rmse_p(first: float, second: float, rows: int) -> float:
    """The ratio of the squares, against the F distribution."""
    smaller, larger = sorted((first, second))
    ratio = (larger / smaller) ** 2 if smaller else math.inf
    return min(1.0, 2 * float(fdtrc(rows - PARAMETERS, rows - PARAMETERS, ratio)))


def _proportion_p(first: float, second: float, rows: int) -> float:
    pooled = (first + second) / 2
    return 2 * float(ndtr(-abs(first - second) / math.sqrt(2 * pooled * (1 - pooled) / rows)))
