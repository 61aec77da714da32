"""Calibrate fusions on some scenes, and apply them to others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.analysis.comparison import of_one_label
from gsiqa.analysis.fusion import Fusion
from gsiqa.analysis.fusion.calibrate import METHODS, calibrate
from gsiqa.analysis.scores.directions import known_direction
from gsiqa.analysis.scores.folds import pool_folds
from gsiqa.analysis.scores.table import ScoreColumn, ScoreTable
from gsiqa.analysis.stats import correlation
from gsiqa.datasets.splits import FOLDS, Split
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.names import all_named, one_named, spelling_key
from gsiqa.io.tables.typeset import counted
from gsiqa.manifest import Manifest

PAPER_METRICS = ("dists", "vmaf")


@dataclass(frozen=True)
class FusionTest:
    fusions: dict[str, Fusion]
    """Over the calibration table's own column names."""
    calibration: ScoreTable
    tested: ScoreTable
    """The test rows, with a column for each fusion ahead of the single metrics."""
    crossed: bool = False
    """Each row was scored by the fold that held it out, and `fusions` are of all rows."""


def metrics_to_fuse(table: ScoreTable, named: Sequence[str]) -> tuple[ScoreTable, list[str]]:
    """Those named; or the paper's pair; or else every metric whose direction is known."""
    if not named and all(all_named(name, table.scorers) for name in PAPER_METRICS):
        named = PAPER_METRICS
    known = [name for name in table.scorers if known_direction(name) is not None]
    # A second label, such as color_mos, has a known direction and is no metric.
    known = [name for name in known if "mos" not in name.casefold()]
    chosen = list(dict.fromkeys(map(table.scorer, named))) or known
    if len(chosen) < 2:
        raise GsiqaError(
            "A fusion needs two metrics or more. Name each with --scorer, among: "
            f"{', '.join(table.scores)}."
        )
    return _for_the_main_label(table, chosen), chosen


def on_other_table(
    table: ScoreTable, test: ScoreTable, metrics: Sequence[str], scenes: Sequence[str] = ()
) -> FusionTest:
    test = _for_the_main_label(test, list(map(test.scorer, metrics)))
    test = test.where(_in_scenes(test, scenes)) if scenes else test
    for name in metrics:
        if table.higher_is_better[name] != test.higher_is_better[test.scorer(name)]:
            raise GsiqaError(f"{name} runs one way in {table.name}, and the other in {test.name}.")
    fusions, calibration = _calibrated(table, metrics)
    tested, seen = _with(_fused(fusions, test), test), set(map(spelling_key, calibration.scenes))
    if shared := sorted(scene for scene in set(test.scenes) if spelling_key(scene) in seen):
        note = f"Both tables have {', '.join(shared)}, which flatters a fusion."
        tested = tested.flagging("shares scenes with calibration").noting(note)
    return FusionTest(fusions, calibration, tested)


def on_own_scenes(
    table: ScoreTable, metrics: Sequence[str], scenes: Sequence[str], fold: int | str | None
) -> FusionTest:
    """Hold out these scenes, or else a fold, or each fold in turn."""
    if fold is not None and str(fold) not in (folds := ("all", *map(str, range(FOLDS)))):
        raise unknown("fold", fold, folds)
    if fold != "all":
        held = _in_scenes(table, scenes) if scenes else _in_fold(table, int(fold or 0))
        return on_other_table(table.where(~held), table.where(held), metrics)
    parts = []
    for number in range(min(FOLDS, len(set(table.scenes) - {""}) or 1)):
        held = _in_fold(table, number)
        fused = _fused(_calibrated(table.where(~held), metrics)[0], table)
        # A fold's offset is lowest just when its test scenes are the best, so folds cannot be
        # pooled as they are. Z-scores over the whole table align them, and use no label.
        spread = fused.std().where(fused.nunique() > 1, np.inf)
        parts.append(_with((fused - fused.mean()) / spread, table).where(held))
    return FusionTest(*_calibrated(table, metrics), pool_folds(parts), crossed=True)


def _for_the_main_label(table: ScoreTable, metrics: Sequence[str]) -> ScoreTable:
    """A score of geometry that is fused serves the main label, as any other metric does."""
    fused = {name: replace(table.columns[name], label="mos") for name in metrics}
    return of_one_label(replace(table, columns={**table.columns, **fused}), chosen=False)


def _in_scenes(table: ScoreTable, names: Sequence[str]) -> pd.Series:
    scenes = [one_named(name, set(table.scenes), f"scene of {table.name}") for name in names]
    return table.rows["scene"].isin(scenes)


def _in_fold(table: ScoreTable, fold: int) -> pd.Series:
    """The test rows that `split=scene` gives to training."""
    count = len(set(table.scenes) - {""}) or 1
    if count < 3:
        raise GsiqaError(
            f"{table.name} has {counted(count, 'scene')}. Fusion needs two to calibrate on "
            "and one to test on, here or in --test TABLE."
        )
    if fold >= count:
        raise GsiqaError(f"--fold {fold}: {count} scenes give only folds 0 to {count - 1}.")
    manifest = Manifest(table.name, "image", table.rows[table.scenes != ""], Path(table.name))
    return (Split("scene", fold).partitions(manifest) == "test").reindex(
        table.rows.index, fill_value=False
    )


def _fused(fusions: dict[str, Fusion], table: ScoreTable) -> pd.DataFrame:
    values = {name: table.scores[table.scorer(name)] for name in fusions["ridge"].metrics}
    return pd.DataFrame({name: fusions[name].apply(values) for name in METHODS}, table.rows.index)


def _with(fused: pd.DataFrame, table: ScoreTable) -> ScoreTable:
    if taken := [name for name in table.scores if name in METHODS]:
        raise GsiqaError(f"{table.name} already has a column called {taken[0]}. Rename it.")
    columns = dict.fromkeys(METHODS, ScoreColumn()) | dict(table.columns)
    return replace(table, scores=fused.join(table.scores), columns=columns)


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
