"""One row of `metrics.csv`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gsiqa.analysis.stats import correlation, left_out
from gsiqa.analysis.stats.jackknife import MIN_SCENES, Estimate, LeaveOneOut
from gsiqa.analysis.stats.logistic import fit_logistic
lazy from gsiqa.analysis.stats.bootstrap import SceneBootstrap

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
    """Over the resamples, as the fusion paper reports it."""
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

    `plain` gives SRCC and PLCC as in the fusion paper: the central 95% of 1,000 draws of scenes.
    """
    usable = np.isfinite(scores) & np.isfinite(labels)
    scores, labels, scenes = scores[usable], labels[usable], scenes[usable]
    row = Agreement(n=len(scores), scenes=len(pd.unique(scenes)), missing=int((~usable).sum()))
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
    folds, notes = LeaveOneOut(scenes), []
    found = {
        "srcc": left_out.srcc(scores, labels, folds),
        "plcc": left_out.plcc(scores, labels, folds),
        "krcc": left_out.krcc(scores, labels, folds),
        "srcc_within_scene": Estimate.of_mean(left_out.srcc_of_each(scores, labels, folds)),
    }
    if (fit := fit_logistic(scores, labels)) is None:
        notes.append(FIT_FAILED)
    else:
        found["plcc_fitted"] = left_out.plcc(fit.rising, labels, folds)
        # The curve keeps its shape without a scene, but its two ends are fitted anew.
        rests = correlation.of_means(fit.rising, labels, folds.means)
        centred = labels - labels.mean()
        variance = (folds.means(centred**2) - folds.means(centred) ** 2).clip(min=0)
        found["rmse"] = replace(folds.estimate(np.sqrt(variance * (1 - rests**2))), value=fit.rmse)
    for name, estimate in found.items():
        setattr(row, name, estimate.value)
        ends = estimate.error_interval() if name == "rmse" else estimate.correlation_interval()
        _set_interval(row, name, ends)
    if row.scenes < (2 if plain else MIN_SCENES):
        return [*notes, NO_INTERVAL]

    samples = {name: found[name].without for name in ("srcc", "plcc")}
    if plain:
        draws = SceneBootstrap(scenes)
        samples = {"srcc": draws.srcc(scores, labels), "plcc": draws.plcc(scores, labels)}
    for name, values in samples.items():
        setattr(row, f"{name}_mean", float(pd.Series(values).mean()))
        if plain:
            _set_interval(row, name, pd.Series(values).quantile([0.025, 0.975]))
    row.undefined_draws = int(np.isnan(samples["srcc"]).sum())
    if row.undefined_draws:
        notes.append(f"undefined in {row.undefined_draws} of {len(samples['srcc']):,} resamples")
    return [*notes, ROUGH_INTERVAL] if row.scenes < MIN_SCENES else notes


def _set_interval(row: Agreement, name: str, ends: Iterable[float]) -> None:
    for end, value in zip(("low", "high"), ends, strict=True):
        setattr(row, f"{name}_{end}", float(value))
