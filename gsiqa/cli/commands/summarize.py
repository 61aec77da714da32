"""`gsiqa summarize`."""

from typing import Any

from gsiqa.api.analysis import summarize
from gsiqa.io.tables.write import as_text

SHOWN = ["model", "subset", "runs", "srcc_mean", "srcc_std", "plcc_mean", "krcc_mean", "oof_srcc"]


def run(**options: Any) -> None:
    found = summarize(**options)
    for best, rows in found.groupby("best_trial", sort=False):
        first = rows.iloc[0]
        print(f"{first.model}, {first.recipe} recipe, on {first.data}, split {first.split}")
        print(as_text(rows[SHOWN]))
        print(f"Out-of-fold predictions cover {first.oof_scenes} scene(s).")
        print(f"Best of {first.trials} trial(s), by validation SRCC: {best}\n")
    for note in found.attrs["notes"]:
        print(f"Note: {note}")
