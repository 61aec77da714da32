"""The fusion paper's four fusions, and a non-negative ridge regression."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from gsiqa.analysis.fusion.formula import Fusion, Term
from gsiqa.errors import GsiqaError

METHODS = ("avg_mm", "min_mm", "avg_z", "min_z", "ridge")
PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
"""On the mean squared error of z-scores. The strongest comes first, and so wins a tie."""
MOST_FOLDS = 10


def calibrate(
    values: pd.DataFrame,
    higher_is_better: Mapping[str, bool],
    quality: np.ndarray,
    scenes: np.ndarray,
) -> dict[str, Fusion]:
    """Each method's fusion of the columns. `quality` is the labels, turned so that higher is
    better. Rows must be complete and of two scenes or more."""
    if constant := [name for name in values if values[name].nunique() < 2]:
        raise GsiqaError(f"{constant[0]} is constant on the calibration rows, so it has no scale.")
    signs = np.array([1 if higher_is_better[name] else -1 for name in values])
    x, count = values.to_numpy(float), len(signs)
    scalers = {
        "mm": (np.where(signs > 0, x.min(axis=0), x.max(axis=0)), signs * np.ptp(x, axis=0)),
        "z": (x.mean(axis=0), signs * x.std(axis=0)),
    }

    def fusion(name: str, scaler: str, weights: np.ndarray, **more: float) -> Fusion:
        terms = tuple(
            Term(metric=metric, origin=origin, unit=unit, weight=weight)
            for metric, origin, unit, weight in zip(values, *scalers[scaler], weights, strict=True)
        )
        return Fusion(
            name=name,
            combine="min" if name.startswith("min") else "sum",
            terms=terms,
            scenes=tuple(sorted(set(scenes))),
            **more,
        )

    found = {}
    for scaler in scalers:
        found[f"avg_{scaler}"] = fusion(f"avg_{scaler}", scaler, np.full(count, 1 / count))
        found[f"min_{scaler}"] = fusion(f"min_{scaler}", scaler, np.ones(count))
    penalty = _chosen_penalty(x * signs, quality, scenes)
    weights = ridge_weights(_standardised(x * signs, x * signs), quality, penalty)
    found["ridge"] = fusion("ridge", "z", weights, offset=quality.mean(), penalty=penalty)
    return found


def ridge_weights(z: np.ndarray, quality: np.ndarray, penalty: float) -> np.ndarray:
    """The w ≥ 0 with the least mean((z·w + mean(quality) − quality)²) + penalty · |w|²."""
    rows, count = z.shape
    design = np.vstack([z, np.sqrt(penalty * rows) * np.eye(count)])
    return nnls(design, np.append(quality - quality.mean(), np.zeros(count)))[0]


def _chosen_penalty(x: np.ndarray, quality: np.ndarray, scenes: np.ndarray) -> float:
    """The penalty with the least error on held-out scenes. Each fold has its own scaler."""
    folds = pd.factorize(scenes, sort=True)[0] % MOST_FOLDS
    errors = np.zeros(len(PENALTIES))
    for fold in np.unique(folds):
        held = folds == fold
        fitted, tested = (_standardised(x[rows], x[~held]) for rows in (~held, held))
        for index, penalty in enumerate(PENALTIES):
            weights = ridge_weights(fitted, quality[~held], penalty)
            predicted = quality[~held].mean() + tested @ weights
            errors[index] += np.square(predicted - quality[held]).sum()
    return PENALTIES[int(errors.argmin())]


def _standardised(x: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    spread = np.where(np.ptp(calibration, axis=0) > 0, calibration.std(axis=0), np.inf)
    return (x - calibration.mean(axis=0)) / spread
