"""The monotonic four-parameter logistic from scores to labels (VQEG)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from gsiqa.stats.correlation import is_defined

PARAMETERS = 4
MIN_ROWS = 6
"""With fewer, four parameters fit almost anything."""
_CENTRES, _LOG_SLOPES = (0.02, 0.15, 0.3, 0.5, 0.7, 0.85, 0.98), (-1.0, 0.5, 2.0)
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

    def curve(shape: np.ndarray) -> np.ndarray:
        values = expit((x - shape[0]) * np.exp(shape[1]))
        return values - values.mean()

    def residuals(shape: np.ndarray) -> np.ndarray:
        # For a given centre and steepness, the best two ends of the curve have a closed form.
        values = curve(shape)
        return values * (values @ y) / max(values @ values, 1e-300) - y

    def cost(shape: np.ndarray) -> float:
        return float(np.square(residuals(shape)).sum())

    centres = np.quantile(x, _CENTRES).clip(-19, 19)
    starts = [min((np.array([c, slope]) for c in centres), key=cost) for slope in _LOG_SLOPES]
    # Small sets have several local minima, so there each steepness gets its turn.
    fits = [
        least_squares(residuals, start, bounds=([-20, -5], [20, 5]), ftol=1e-7, max_nfev=500)
        for start in (starts if len(x) < _FEW_ROWS else [min(starts, key=cost)])
    ]
    best = min((fit for fit in fits if fit.success), key=lambda fit: fit.cost, default=None)
    if best is None or not is_defined(curve(best.x), labels):
        return None
    errors = best.fun * labels.std()
    return Fit(labels + errors, errors, curve(best.x))
