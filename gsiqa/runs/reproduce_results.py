"""A row's run folders as its figures. The folds of the scene split are tested as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gsiqa.runs import run_folder
from gsiqa.runs.reproduce_row import Row
from gsiqa.errors import GsiqaError
from gsiqa.analysis.evaluation import metrics_table
from gsiqa.manifest import COMPUTED, Manifest
from gsiqa.report.published import PrintedRow
from gsiqa.report.reproduction import SPLITS, Outcome
from gsiqa.datasets.splits import Split
from gsiqa.analysis.stats.correlation import plcc
from gsiqa.io.tables.write import read_csv


def outcome_of(
    printed: PrintedRow, row: Row | None, manifest: Manifest, tested: Mapping[Split, pd.DataFrame]
) -> Outcome:
    if row is None:
        return Outcome(printed, reason=f"needs --scorer {printed.scorer}=NAME")
    record = row.record()
    done = [split for split in tested if row.finished(split)]
    if done and record["scorer"] != row.scorer:
        raise GsiqaError(f"{row.folder} holds scores of {record['scorer']}. Delete it first.")
    scores = {split: _turned_scores(row, split, tested[split], manifest) for split in done}
    flags = {printed.scorer: [f"labels {COMPUTED}"] if manifest.computed_labels else []}
    metrics = {}
    for name in SPLITS:
        folds = [split for split in tested if split.name == name]
        if all(split in scores for split in folds):
            turned = pd.DataFrame({printed.scorer: pd.concat(scores[split] for split in folds)})
            metrics[name] = metrics_table(manifest.rows.loc[turned.index], turned, flags)
    reason = ""
    if len(done) < len(tested):
        reason = _cause(record["failure"]) or f"{len(done)} of {len(tested)} runs have finished"
    settings = [text for split in done for text in _settings(row, split, record["settings"])]
    return Outcome(printed, metrics, reason, " ".join(dict.fromkeys(settings)))


def _turned_scores(row: Row, split: Split, rows: pd.DataFrame, manifest: Manifest) -> pd.Series:
    folder = row.folder_of(split)
    found = read_csv(folder / run_folder.PREDICTIONS, text=["id"])
    if found["id"].tolist() != rows["id"].tolist() or not np.allclose(found["mos"], rows["mos"]):
        raise GsiqaError(
            f"{folder} was run on other rows or labels than those of {manifest.source}. "
            "Choose another --out."
        )
    whole = read_csv(folder / run_folder.METRICS, text=["scorer"]).iloc[0]
    scores = found[whole["scorer"]].set_axis(rows.index)
    # The run's own figure has the sign that the scorer's declared direction gave it.
    turned = whole["plcc"] * plcc(scores.to_numpy(), rows["mos"].to_numpy()) < 0
    return -scores if turned else scores


def _cause(message: str) -> str:
    """Without the advice that follows it, and with only the first item of a list."""
    return " ".join(message.partition(" Ways on:")[0].split("\n  ")[:2])


def _settings(row: Row, split: Split, overrides: Mapping[str, list[str]]) -> list[str]:
    folder = row.folder_of(split)
    if row.trained:
        return [
            f"recipe={run_folder.read_config(folder)['recipe']}",
            *overrides.get(folder.name, []),
        ]
    return [f"scorer={row.scorer}"] * (row.scorer != row.folder.name) + overrides.get(
        folder.name, []
    )
