"""A row's run folders as its figures. The folds of the scene split are tested as one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gsiqa.analysis.scores.folds import pool_folds
from gsiqa.analysis.scores.read import read_run
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.splits import Split
from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.manifest import Manifest
from gsiqa.report.published import PrintedRow
from gsiqa.report.reproduction import SPLITS, Outcome
from gsiqa.runs.reproduce_row import RowRuns


def outcome_of(
    printed: PrintedRow,
    row: RowRuns | None,
    manifest: Manifest,
    tested: Mapping[Split, pd.DataFrame],
) -> Outcome:
    if row is None:
        return Outcome(printed, reason=f"needs --scorer {printed.scorer}=NAME")
    record = row.record()
    done = [split for split in tested if row.finished(split)]
    if done and record["scorer"] != row.scorer:
        raise GsiqaError(f"{row.folder} holds scores of {record['scorer']}. Delete it first.")
    tables = {split: _scores(row, split, tested[split], manifest) for split in done}
    metrics = {}
    for name in SPLITS:
        folds = [split for split in tested if split.name == name]
        if all(split in tables for split in folds):
            pooled = pool_folds([tables[split] for split in folds])
            metrics[name] = pooled.metrics.assign(scorer=printed.scorer)
    reason = ""
    if len(done) < len(tested):
        reason = _cause(record["failure"]) or f"{len(done)} of {len(tested)} runs have finished"
    settings = [text for split in done for text in _settings(row, split, record["settings"])]
    return Outcome(printed, metrics, reason, " ".join(dict.fromkeys(settings)))


def _scores(row: RowRuns, split: Split, rows: pd.DataFrame, manifest: Manifest) -> ScoreTable:
    table = read_run(folder := row.folder_of(split))
    if list(table.rows["id"]) != list(rows["id"]) or not np.allclose(table.labels, rows["mos"]):
        raise GsiqaError(
            f"{folder} was run on other rows or labels than those of {manifest.source}. "
            "Choose another --out."
        )
    return table.keeping(table.scorers[:1])


def _cause(message: str) -> str:
    """Without the advice that follows it, and with only the first item of a list."""
    return " ".join(message.partition(" Ways on:")[0].split("\n  ")[:2])


def _settings(row: RowRuns, split: Split, overrides: Mapping[str, list[str]]) -> list[str]:
    folder = row.folder_of(split)
    if row.trained:
        return [
            f"recipe={run_files.read_config(folder)['recipe']}",
            *overrides.get(folder.name, []),
        ]
    return [f"scorer={row.scorer}"] * (row.scorer != row.folder.name) + overrides.get(
        folder.name, []
    )
