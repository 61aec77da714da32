"""Many training runs as one table, and each scene's predictions from the run that held it out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gsiqa.analysis.findings import Findings
from gsiqa.analysis.scores.directions import directions_column
from gsiqa.analysis.scores.folds import pool_folds
from gsiqa.analysis.scores.read import read_run
from gsiqa.analysis.scores.table import SEEN_ROWS, SHARED_SCENES, ScoreTable
from gsiqa.analysis.stats import correlation
from gsiqa.datasets.splits import belongs_to
from gsiqa.errors import GsiqaError, listing
from gsiqa.io import run_files
from gsiqa.io.tables.write import read_csv
from gsiqa.manifest import COMPUTED

FIGURES = ("srcc", "plcc", "krcc")
_LOADING = frozenset(
    (
        "resize",
        "background",
        "batch_size",
        "repeats",
        "min_samples",
        "workers",
        "cache_gb",
        "reader",
    )
)
"""Keys of `data` that a sweep may tune. Any other can change the rows or what is learned."""


@dataclass(frozen=True)
class TrainedFold:
    folder: Path
    setup: frozendict[str, str]
    """Model, recipe, data and split. Runs are pooled only where all of these agree."""
    fold: int
    seed: int
    val_srcc: float | None

    @property
    def merit(self) -> float:
        return -2 if self.val_srcc is None else self.val_srcc


def summarize_runs(paths: Sequence[Path]) -> tuple[Findings, pd.DataFrame]:
    """One row for each model, label and subset; and the out-of-fold predictions."""
    runs, left_out = _find(paths)
    rows, predictions, notes = [], [], []
    for setup in dict.fromkeys(run.setup for run in runs):
        trials = sorted((run for run in runs if run.setup == setup), key=lambda run: run.merit)
        # Settings are chosen inside each fold, since one fold's validation scenes test another.
        chosen = [run for _, run in sorted({(r.fold, r.seed): r for r in trials}.items())]
        pooled, best = pool_folds(list(map(_tested, chosen))), trials[-1]
        held_out = _long_form(pooled)
        predictions.append(held_out.assign(**{k: v for k, v in setup.items() if k != "model"}))
        text = ("scorer", "subset", "note")
        metrics = pd.concat(read_csv(run.folder / run_files.METRICS, text) for run in chosen)
        for (scorer, subset), found in metrics.groupby(["scorer", "subset"], sort=False):
            row = {"model": scorer, "subset": subset, "runs": len(found)}
            for name in FIGURES:
                # An undefined run makes the mean undefined. Leaving it out would flatter the rest.
                row[f"{name}_mean"] = found[name].mean(skipna=False)
                row[f"{name}_std"] = found[name].std(skipna=False)
            part = pooled.where(belongs_to(pooled.rows, subset))
            label = pooled.columns[scorer].label
            flags = dict.fromkeys(filter(None, "; ".join(found["note"]).split("; ")))
            row |= {
                "oof_srcc": correlation.srcc(
                    part.turned()[scorer].to_numpy(), part.rows[label].to_numpy()
                ),
                "oof_scenes": part.rows["scene"].nunique(),
                "trials": len(trials),
                "best_trial": str(best.folder),
                "best_val_srcc": best.val_srcc,
            }
            rows.append(row | {**setup, "model": scorer, "target": label, "note": "; ".join(flags)})
            weighty = (
                flag for flag in flags if flag.endswith((COMPUTED, SHARED_SCENES, SEEN_ROWS))
            )
            notes += [f"{setup['model']}: {flag}" for flag in weighty]
    notes += [listing("Left out", left_out)] if left_out else []
    findings = Findings("Summary of runs", pd.DataFrame(rows), {}, notes)
    return findings, pd.concat(predictions, ignore_index=True)


def _find(paths: Sequence[Path]) -> tuple[list[TrainedFold], list[str]]:
    folders: dict[Path, Path] = {}
    for path in paths:
        found = [
            mark.parent for mark in path.rglob(run_files.CONFIG) if run_files.is_run(mark.parent)
        ]
        found += [mark.parent for mark in path.rglob(run_files.FAILURE)]
        if not found:
            raise GsiqaError(f"{path} is not a run folder, and holds none.")
        folders |= {folder.resolve(): folder for folder in sorted(found)}
    runs, left_out = [], []
    for folder in folders.values():
        if (folder / run_files.FAILURE).exists():
            left_out.append(f"{folder} {run_files.read_failure(folder)}")
        elif not run_files.finished(folder):
            left_out.append(f"{folder} has not finished")
        elif not (folder / run_files.HISTORY).exists():
            left_out.append(f"{folder} is an evaluation, not a training run")
        else:
            runs.append(_described(folder))
    if not runs:
        raise GsiqaError(listing("No finished training run was found", left_out))
    return runs, left_out


def _described(folder: Path) -> TrainedFold:
    config = run_files.read_config(folder)
    data, split = dict(config["data"]), config["split"]
    data |= data.pop("columns", None) or {}
    given = {key: str(value) for key, value in sorted(data.items()) if key not in _LOADING}
    chosen = [
        f"{k}={v}" for k, v in given.items() if k != "name" and v not in ("None", "all", "0", "[]")
    ]
    setup = frozendict(
        model=config["model"]["name"],
        recipe=config["recipe"],
        data=" ".join([given["name"], *chosen]),
        split=split["name"] + (f" seed={split['seed']}" if split.get("seed") else ""),
    )
    return TrainedFold(
        folder, setup, split.get("fold", 0), config["seed"], run_files.validation_srcc(folder)
    )


def _tested(run: TrainedFold) -> ScoreTable:
    table = read_run(run.folder)
    return replace(table, rows=table.rows.assign(fold=run.fold))


def _long_form(pooled: ScoreTable) -> pd.DataFrame:
    """A row for each stimulus and model, whose `mos` is the label that the model predicts."""
    rows = pooled.rows.sort_index()
    told = [name for name in ("label_source", "label_direction") if rows[name].ne("").any()]
    directions = directions_column(pooled.higher_is_better, pooled.labels_rise)
    return pd.concat(
        rows[["id", "scene", "subset", "mos", "fold", *told]].assign(
            mos=rows[column.label],
            score=pooled.scores[name],
            seeds=rows["tests"],
            model=name,
            target=column.label,
            **directions,
        )
        for name, column in pooled.columns.items()
    )
