"""One row of `metrics.csv`."""

import math
from dataclasses import dataclass

import numpy as np

from gsiqa.stats import bootstrap, correlation
from gsiqa.stats.logistic import fit_logistic


@dataclass
class Agreement:
    n: int
    srcc: float = math.nan
    plcc: float = math.nan
    krcc: float = math.nan
    plcc_fitted: float = math.nan
    rmse: float = math.nan
    srcc_low: float = math.nan
    srcc_high: float = math.nan
    plcc_low: float = math.nan
    plcc_high: float = math.nan
    srcc_within_scene: float = math.nan
    scenes: int = 0
    undefined_draws: int = 0
    note: str = ""


def agreement(scores: np.ndarray, labels: np.ndarray, scene_names: np.ndarray) -> Agreement:
    """`scores` must already be turned, by their declared direction, to rise with the labels."""
    names, scenes = np.unique(scene_names, return_inverse=True)
    row = Agreement(n=len(scores), scenes=len(names))
    if not correlation.is_defined(scores, labels):
        few = len(scores) < correlation.MIN_ROWS
        row.note = "too few rows" if few else "scores or labels are constant"
        return row
    row.srcc, row.plcc = correlation.srcc(scores, labels), correlation.plcc(scores, labels)
    row.krcc = correlation.krcc(scores, labels)
    row.srcc_within_scene = correlation.within_scene_srcc(scores, labels, scenes)

    notes = []
    if (fitted := fit_logistic(scores, labels)) is None:
        notes.append("logistic fit failed")
    else:
        # A falling curve would otherwise hide that the scorer runs against its declared direction.
        direction = correlation.plcc(fitted, scores)
        row.plcc_fitted = math.copysign(correlation.plcc(fitted, labels), direction)
        row.rmse = float(np.sqrt(np.mean(np.square(fitted - labels))))

    if row.scenes < bootstrap.MIN_SCENES:
        notes.append("too few scenes for an interval")
    else:
        drawn = bootstrap.drawn_correlations(
            scores, labels, scenes, bootstrap.scene_draws(row.scenes)
        )
        row.srcc_low, row.srcc_high = bootstrap.interval(drawn["srcc"])
        row.plcc_low, row.plcc_high = bootstrap.interval(drawn["plcc"])
        row.undefined_draws = int(np.isnan(drawn["srcc"]).sum())
    row.note = "; ".join(notes)
    return row
