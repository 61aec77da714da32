"""The monotonic four-parameter logistic from scores to labels (VQEG)."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from gsiqa.stats.correlation import is_defined

MIN_ROWS = 6
"""With fewer, four parameters fit almost anything."""


def fit_logistic(scores: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """The fitted value of each score, or None if no fit could be made."""
    if len(scores) < MIN_ROWS or not is_defined(scores, labels):
        return None
    x = (scores - scores.mean()) / scores.std()
    y = (labels - labels.mean()) / labels.std()

    def residuals(shape: np.ndarray) -> np.ndarray:
        # For a given centre and steepness, the best two ends of the curve have a closed form.
        curve = expit((x - shape[0]) * np.exp(shape[1]))
        curve -= curve.mean()
        return curve * (curve @ y) / max(curve @ curve, 1e-300) - y

    starts = [np.array([centre, slope]) for centre in (-1.5, 0, 1.5) for slope in (-1.0, 0.5, 2.0)]
    start = min(starts, key=lambda shape: float(np.square(residuals(shape)).sum()))
    fit = least_squares(residuals, start, bounds=([-20, -5], [20, 5]), ftol=1e-7, max_nfev=2000)
    fitted = (fit.fun + y) * labels.std() + labels.mean()
    return fitted if fit.success and is_defined(fitted, labels) else None
