"""`gsiqa summarize`."""

from pathlib import Path
from typing import Annotated

from gsiqa.cli.options import (
    Out,
    TableOut,
)
from gsiqa.cli.parser import Repeated, Several, option
lazy from gsiqa.api.analysis import summarize
lazy from gsiqa.io.tables.write import as_text

SHOWN = ["model", "subset", "runs", "srcc_mean", "srcc_std", "plcc_mean", "krcc_mean", "oof_srcc"]


def run(
    runs: Several[Annotated[Path, option("RUN")]],
    /,
    *,
    out: Out = (),
    predictions: Repeated[TableOut] = (),
) -> None:
    """Pool training runs over folds and seeds.

    Args:
        runs: The folder of a run or a sweep.
        predictions: Write the out-of-fold predictions.
    """
    found = summarize(runs, out=out, predictions=predictions)
    for best, rows in found.groupby("best_trial", sort=False):
        first = rows.iloc[0]
        print(f"{first.model}, {first.recipe} recipe, on {first.data}, split {first.split}")
        print(as_text(rows[SHOWN]))
        print(f"Out-of-fold predictions cover {first.oof_scenes} scene(s).")
        print(f"Best of {first.trials} trial(s), by validation SRCC: {best}\n")
    for note in found.attrs["notes"]:
        print(f"Note: {note}")
