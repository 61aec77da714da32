"""`gsiqa score`."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from gsiqa.api.scoring import settings_of
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.typeset import write_table
from gsiqa.io.tables.write import as_text
from gsiqa.runtime.hardware import keep_freed_memory
from gsiqa.scoring.score_table import score_table

MOST_ROWS_SHOWN = 30


def run(
    paths: list[Path],
    scorers: list[str],
    reference: Path | None,
    video: bool,
    out: Path | None,
    maps: Path | None,
    **options: Any,
) -> None:
    if out:
        _check_writable(out)
    keep_freed_memory()
    table, names = score_table(paths, scorers, reference, video, settings_of(**options), maps)
    if out:
        write_table(out, table)
    shown = [table[["id", *names]]] if len(table) <= MOST_ROWS_SHOWN else []
    if len(table) > 1:
        shown.append(_means(table, names))
    print("\n\n".join(map(as_text, shown)))
    failed = table[table["error"] != ""]
    if len(failed):
        reasons = [
            f"{name}: {why}" for name, why in zip(failed["id"], failed["error"], strict=True)
        ]
        raise GsiqaError(listing("Rows that lack a score, and are not in its mean", reasons))


def _means(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    sets = table.groupby(["set", "view"], sort=False)
    counts = {"n": sets.size(), "failed": sets["error"].agg(lambda errors: (errors != "").sum())}
    means = pd.concat([pd.DataFrame(counts), sets[names].mean()], axis=1).reset_index()
    unused = [name for name in ("view", "failed") if not means[name].any()]
    return means.drop(columns=unused).rename(columns={"set": "mean of"})


def _check_writable(out: Path) -> None:
    """Before the job, which may take hours."""
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if out.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise GsiqaError(f"Cannot write {out}: it is a folder, or its folder cannot be written.")
