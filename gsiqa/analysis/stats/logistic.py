"""The monotonic four-parameter logistic from scores to labels (VQEG)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gsiqa.analysis.stats.correlation import is_defined

PARAMETERS = 4
MIN_ROWS = 6
"""With fewer, four parameters fit almost anything."""
_CENTRES, _LOG_SLOPES = (0.02, 0.15, 0.3, 0.5, 0.7, 0.85, 0.98), (-1.0, 0.5, 2.0)
_SEARCH = {"method": "L-BFGS-B", "jac": True, "bounds": [(-20, 20), (-5, 5)], "tol": 1e-10}
_FEW_ROWS = 1000


@dataclass(frozen=True)
class Fit:
    values: np.ndarray
    """The fitted label of each row."""
    errors: np.ndarray
    rising: np.ndarray
    """The curve before it is scaled to the labels. It rises with the scores even where the fit
    falls, so that a scorer that runs against its declared direction stays negative."""

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(np.square(self.errors))))


def fit_logistic(scores: np.ndarray, labels: np.ndarray) -> Fit | None:
    """The least-squares curve, or None if no fit could be made."""
    if len(scores) < MIN_ROWS or not is_defined(scores, labels):
        return None
    x = (scores - scores.mean()) / scores.std()
    y = (labels - labels.mean()) / labels.std()

    def fitted(shape: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """For a given centre and steepness, the best two ends of the curve have a closed form."""
        curve = expit((x - shape[0]) * np.exp(shape[1]))
        centred = curve - curve.mean()
        height = (centred @ y) / max(centred @ centred, 1e-100)
        return curve, height, height * centred - y

    def cost(shape: np.ndarray) -> tuple[float, np.ndarray]:
        curve, height, errors = fitted(shape)
        pull = 2 * height * np.exp(shape[1]) * errors * curve * (1 - curve)
        return errors @ errors / len(x), np.array([-pull.sum(), pull @ (x - shape[0])]) / len(x)

    def best(shapes: list[np.ndarray]) -> np.ndarray:
        return min(shapes, key=lambda shape: cost(shape)[0])

    centres = np.quantile(x, _CENTRES).clip(-19, 19)
    starts = [best([np.array([centre, slope]) for centre in centres]) for slope in _LOG_SLOPES]
    # Small sets have several local minima, so there each steepness gets its turn.
    starts = starts if len(x) < _FEW_ROWS else [best(starts)]
    curve, _, errors = fitted(best([minimize(cost, start, **_SEARCH).x for start in starts]))
    if not (np.isfinite(errors).all() and is_defined(curve, labels)):
        return None
    errors = errors * labels.std()
    return Fit(labels + errors, errors, curve)
