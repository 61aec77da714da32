"""Calibrate fusions on some scenes, and apply them to others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.analysis.fusion import Fusion
from gsiqa.analysis.fusion.calibrate import METHODS, calibrate
from gsiqa.analysis.scores.headers import known_direction
from gsiqa.analysis.scores.table import ScoreTable, all_named, one_named
from gsiqa.analysis.stats import correlation, paired
from gsiqa.datasets.splits import FOLDS, Split
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import spelling_key
from gsiqa.io.tables.typeset import counted
from gsiqa.manifest import Manifest

PAPER_METRICS = ("dists", "vmaf")


@dataclass(frozen=True)
class Trial:
    fusions: dict[str, Fusion]
    """Over the calibration table's own column names."""
    calibration: ScoreTable
    tested: ScoreTable
    """The test rows, with a column for each fusion ahead of the single metrics."""
    shared_scenes: Sequence[str] = ()

    def ridge_against_the_rest(self) -> pd.DataFrame:
        """Ridge, `avg_mm` and the best single metric. Choosing it on the test rows favours it."""
        turned, labels = self.tested.turned(), self.tested.labels

        def srcc(name: str) -> float:
            keep = np.isfinite(turned[name].to_numpy() + labels)
            return np.nan_to_num(correlation.srcc(turned[name][keep], labels[keep]), nan=-2)

        best = max(turned.columns[len(METHODS) :], key=srcc)
        return paired.compare(turned[["ridge", "avg_mm", best]], labels, self.tested.scenes)


def metrics_to_fuse(table: ScoreTable, named: Sequence[str]) -> list[str]:
    """Those named; or the paper's pair; or else every metric whose direction is known."""
    if not named and all(all_named(name, table.scores) for name in PAPER_METRICS):
        named = PAPER_METRICS
    known = [name for name in table.scores if known_direction(name) is not None]
    # A second label, such as color_mos, has a known direction and is no metric.
    known = [name for name in known if "mos" not in name.casefold()]
    chosen = list(dict.fromkeys(map(table.scorer, named))) or known
    if len(chosen) < 2:
        raise GsiqaError(
            "A fusion needs two metrics or more. Name each with --scorer, among: "
            f"{', '.join(table.scores)}."
        )
    return chosen


def in_scenes(table: ScoreTable, names: Sequence[str]) -> pd.Series:
    scenes = [one_named(name, set(table.scenes), f"scene of {table.name}") for name in names]
    return table.rows["scene"].isin(scenes)


def in_fold(table: ScoreTable, fold: int) -> pd.Series:
    """The test rows that `split=scene` gives to training."""
    count = len(set(table.scenes))
    if count < 3:
        raise GsiqaError(
            f"{table.name} has {counted(count, 'scene')}. Fusion needs two to calibrate on "
            "and one to test on, here or in --test TABLE."
        )
    if fold >= count:
        raise GsiqaError(f"--fold {fold}: {count} scenes give only folds 0 to {count - 1}.")
    manifest = Manifest(table.name, "image", table.rows, Path(table.name))
    return Split("scene", fold).partitions(manifest) == "test"


def run_trial(calibration: ScoreTable, test: ScoreTable, metrics: Sequence[str]) -> Trial:
    fusions, calibration = _calibrated(calibration, metrics)
    seen = set(map(spelling_key, calibration.scenes))
    shared = sorted(scene for scene in set(test.scenes) if spelling_key(scene) in seen)
    return Trial(fusions, calibration, _with(_fused(fusions, test), test), shared)


def cross_validate(table: ScoreTable, metrics: Sequence[str]) -> Trial:
    """Each row is scored by the fold that held it out. The fusions are calibrated on all rows."""
    parts = []
    for fold in range(min(FOLDS, len(set(table.scenes)))):
        held = in_fold(table, fold)
        fused = _fused(_calibrated(table.where(~held), metrics)[0], table)
        # A fold's offset is lowest just when its test scenes are the best, so folds cannot be
        # pooled as they are. Z-scores over the whole table align them, and use no label.
        spread = fused.std().where(fused.nunique() > 1, np.inf)
        parts.append(((fused - fused.mean()) / spread)[held])
    return Trial(*_calibrated(table, metrics), _with(pd.concat(parts).loc[table.rows.index], table))


def _fused(fusions: dict[str, Fusion], table: ScoreTable) -> pd.DataFrame:
    values = {name: table.scores[table.scorer(name)] for name in fusions["ridge"].metrics}
    return pd.DataFrame({name: fusions[name].apply(values) for name in METHODS}, table.rows.index)


def _with(fused: pd.DataFrame, table: ScoreTable) -> ScoreTable:
    if taken := [name for name in table.scores if name in METHODS]:
        raise GsiqaError(f"{table.name} already has a column called {taken[0]}. Rename it.")
    directions = dict.fromkeys(METHODS, True) | dict(table.higher_is_better)
    return replace(table, scores=fused.join(table.scores), higher_is_better=directions)


def _calibrated(table: ScoreTable, metrics: Sequence[str]) -> tuple[dict[str, Fusion], ScoreTable]:
    complete = table.scores[list(metrics)].notna().all(axis=1) & np.isfinite(table.labels)
    if left_out := int((~complete).sum()):
        note = f"Calibration leaves out {counted(left_out, 'row')} with no label or fused metric."
        table = table.where(complete).noting(note)
    if (count := len(set(table.scenes))) < 2:
        raise GsiqaError(
            f"The calibration rows of {table.name} have {counted(count, 'scene')}, and ridge "
            "needs two to choose its penalty. --column scene=HEADER names the scene column."
        )
    for name, turned in table.turned()[list(metrics)].items():
        if correlation.srcc(turned.to_numpy(), table.labels) < 0:
            table = table.noting(f"{name} runs against its direction on the calibration rows.")
    quality = table.labels if table.labels_rise else -table.labels
    values = table.scores[list(metrics)]
    return calibrate(values, table.higher_is_better, quality, table.scenes), table
