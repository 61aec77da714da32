"""One row of `metrics.csv`."""

import math
from dataclasses import dataclass

import numpy as np

from gsiqa.analysis.stats import bootstrap, correlation, resampled
from gsiqa.analysis.stats.bootstrap import MIN_SCENES, Replicates, SceneBootstrap
from gsiqa.analysis.stats.logistic import fit_logistic

FIT_FAILED, NO_INTERVAL = "logistic fit failed", "too few scenes for an interval"
ROUGH_INTERVAL = "too few scenes to trust the interval"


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
    krcc_low: float = math.nan
    krcc_high: float = math.nan
    plcc_fitted_low: float = math.nan
    plcc_fitted_high: float = math.nan
    rmse_low: float = math.nan
    rmse_high: float = math.nan
    srcc_within_scene: float = math.nan
    srcc_within_scene_low: float = math.nan
    srcc_within_scene_high: float = math.nan
    srcc_mean: float = math.nan
    """Over the draws, as the fusion paper reports it."""
    plcc_mean: float = math.nan
    scenes: int = 0
    missing: int = 0
    """Rows with no score or no label, which `n` does not count."""
    undefined_draws: int = 0
    note: str = ""


def agreement(
    scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray, plain: bool = False
) -> Agreement:
    """`scores` must already be turned, by their declared direction, to rise with the labels.

    `plain` gives the fusion paper's intervals: the central 95% of the draws, of any two scenes.
    """
    usable = np.isfinite(scores) & np.isfinite(labels)
    scores, labels, scenes = scores[usable], labels[usable], scenes[usable]
    row = Agreement(n=len(scores), scenes=len(set(scenes)), missing=int((~usable).sum()))
    notes = [f"{row.missing} of {len(usable)} rows missing"] if row.missing else []
    if correlation.is_defined(scores, labels):
        notes += _measure(row, scores, labels, scenes, plain)
    elif row.n < correlation.MIN_ROWS:
        notes.append("too few rows")
    else:
        notes.append("scores or labels are constant")
    row.note = "; ".join(notes)
    return row


def _measure(
    row: Agreement, scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray, plain: bool
) -> list[str]:
    row.srcc, row.plcc = correlation.srcc(scores, labels), correlation.plcc(scores, labels)
    row.krcc = correlation.krcc(scores, labels)
    row.srcc_within_scene = correlation.within_scene_srcc(scores, labels, scenes)
    notes = []
    if (fit := fit_logistic(scores, labels)) is None:
        notes.append(FIT_FAILED)
    else:
        row.plcc_fitted, row.rmse = correlation.plcc(fit.rising, labels), fit.rmse
    if row.scenes < (2 if plain else MIN_SCENES):
        return [*notes, NO_INTERVAL]

    draws = SceneBootstrap(scenes)
    found: dict[str, Replicates] = {
        "srcc": resampled.srcc(scores, labels, draws),
        "plcc": resampled.plcc(scores, labels, draws),
        "krcc": resampled.krcc(scores, labels, draws),
        "srcc_within_scene": resampled.within_scene_srcc(scores, labels, draws),
    }
    if fit:
        # The curve is fitted once, to all rows, and held through the draws.
        found["plcc_fitted"] = resampled.plcc(fit.rising, labels, draws)
        found["rmse"] = np.sqrt(draws.mean(np.square(fit.errors)))
    reach = bootstrap.PLAIN_REACH if plain else bootstrap.reach_for(row.scenes)
    for name, values in found.items():
        for end, value in zip(("low", "high"), bootstrap.interval(values, reach), strict=True):
            setattr(row, f"{name}_{end}", value)
    row.srcc_mean, row.plcc_mean = (float(np.nanmean(found[name])) for name in ("srcc", "plcc"))
    row.undefined_draws = int(np.isnan(found["srcc"]).sum())
    if row.undefined_draws:
        notes.append(f"{row.undefined_draws} draws undefined")
    return [*notes, ROUGH_INTERVAL] if row.scenes < MIN_SCENES else notes
