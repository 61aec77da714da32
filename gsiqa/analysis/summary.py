"""Many training runs as one table, and each scene's predictions from the run that held it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.analysis.stats import correlation
from gsiqa.datasets.splits import belongs_to

FIGURES = ("srcc", "plcc", "krcc")


@dataclass(frozen=True)
class Run:
    folder: Path
    setup: tuple[tuple[str, str], ...]
    """Model, recipe, data and split. Runs are pooled only where all of these agree."""
    fold: int
    seed: int
    val_srcc: float | None
    metrics: pd.DataFrame
    predictions: pd.DataFrame

    @property
    def model(self) -> str:
        return dict(self.setup)["model"]

    @property
    def merit(self) -> float:
        return -2 if self.val_srcc is None else self.val_srcc


def summarise(runs: Sequence[Run]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each model and subset, and the out-of-fold predictions."""
    rows, predictions = [], []
    for setup in dict.fromkeys(run.setup for run in runs):
        trials = [run for run in runs if run.setup == setup]
        chosen = _best_of_each_fold_and_seed(trials)
        pooled, best = _out_of_fold(chosen), max(chosen, key=lambda run: run.merit)
        predictions.append(pooled.assign(**dict(setup)))
        for subset, found in pd.concat(run.metrics for run in chosen).groupby("subset", sort=False):
            row = {"model": best.model, "subset": subset, "runs": len(found)}
            for name in FIGURES:
                # An undefined run makes the mean undefined. Leaving it out would flatter the rest.
                row[f"{name}_mean"] = found[name].mean(skipna=False)
                row[f"{name}_std"] = found[name].std(skipna=False)
            part = pooled[belongs_to(pooled, subset)]
            notes = dict.fromkeys(filter(None, "; ".join(found["note"]).split("; ")))
            row |= {
                "oof_srcc": correlation.srcc(part["score"].to_numpy(), part["mos"].to_numpy()),
                "oof_scenes": part["scene"].nunique(),
                "trials": len(trials),
                "best_trial": str(best.folder),
                "best_val_srcc": best.val_srcc,
            }
            rows.append(row | dict(setup) | {"note": "; ".join(notes)})
    return pd.DataFrame(rows), pd.concat(predictions, ignore_index=True)


def _best_of_each_fold_and_seed(trials: Sequence[Run]) -> list[Run]:
    """Settings are chosen inside each fold, since one fold's validation scenes test another."""
    ranked = sorted(trials, key=lambda run: run.merit)
    return [run for _, run in sorted({(run.fold, run.seed): run for run in ranked}.items())]


def _out_of_fold(runs: Sequence[Run]) -> pd.DataFrame:
    """Each row's score from the fold that tested it, averaged over seeds."""
    rows = pd.concat(
        run.predictions.rename(columns={run.model: "score"}).assign(fold=run.fold) for run in runs
    )
    kept = [name for name in ("scene", "subset", "mos", "fold", "label_source") if name in rows]
    by_id = rows.groupby("id")
    return by_id[kept].first().assign(score=by_id["score"].mean(), seeds=by_id.size()).reset_index()
