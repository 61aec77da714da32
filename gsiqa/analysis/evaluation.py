"""What scorers gave for the rows of a manifest, as a table of scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gsiqa.analysis.scores.directions import directions_column
from gsiqa.analysis.scores.table import SEEN_ROWS, SHARED_SCENES, ScoreColumn, ScoreTable
from gsiqa.datasets.columns import LOWER_IS_BETTER
from gsiqa.datasets.seen import Seen
from gsiqa.manifest import FURTHER, Manifest

CARRIED = ("method", "view", "level", "size_mb", "label_source")
"""Kept at the end of the predictions, for `gsiqa correlate` and `gsiqa codecs`."""


@dataclass(frozen=True)
class Scored:
    """One scorer's results for every row of a manifest, in its order."""

    name: str
    scores: Sequence[Mapping[str, float | str]]
    """A row that failed is `{"score": nan, "error": reason}`."""
    higher_is_better: bool
    seen: Seen | None = None

    def columns(self) -> pd.DataFrame:
        table = pd.DataFrame(self.scores).astype({"score": float})
        table = table[sorted(table, key=lambda k: (k != "score", k == "error"))]
        return table.rename(columns=lambda k: self.name if k == "score" else f"{self.name}_{k}")


def score_columns(scored: Sequence[Scored], labels_rise: bool = True) -> pd.DataFrame:
    """The scores, then their parts and errors, then the directions that their names do not tell."""
    frames = [each.columns() for each in scored]
    rises = {
        name: each.higher_is_better
        for each, frame in zip(scored, frames, strict=True)
        for name in frame.select_dtypes("number")
    }
    table, names = pd.concat(frames, axis=1), [each.name for each in scored]
    table = pd.concat([table[names], table.drop(columns=names)], axis=1)
    return table.assign(**directions_column(rises, labels_rise))


def evaluate(manifest: Manifest, scored: Sequence[Scored]) -> ScoreTable:
    """A scorer that has learned a further score is judged against that label too."""
    rows, found = manifest.rows, score_columns(scored, manifest.higher_is_better)
    parts = list(manifest.labels())[1:]
    columns, further, notes = {}, {}, list[str]()
    for each in scored:
        flag, overlap = _overlap(each, rows) or ("", "")
        notes += filter(None, [overlap, _failures(each, rows)])
        flags = (flag,) if flag else ()
        columns[each.name] = ScoreColumn(each.higher_is_better, flags=flags)
        for part in (part for part in parts if f"{each.name}_{part}" in found):
            further[f"{each.name}_{part}"] = ScoreColumn(
                each.higher_is_better, FURTHER + part, flags
            )
    columns |= further
    details = found.drop(columns=list(columns))
    if not manifest.higher_is_better:
        details["label_direction"] = LOWER_IS_BETTER
    carried = [name for name in CARRIED if name in rows and rows[name].dropna().ne("").any()]
    return ScoreTable(
        manifest.name,
        rows.assign(**details),
        found[list(columns)],
        columns,
        manifest.higher_is_better,
        tuple(notes),
        details=(*details, *carried, *(FURTHER + part for part in parts)),
    )


def _failures(scored: Scored, rows: pd.DataFrame) -> str | None:
    failed = [i for i, row in enumerate(scored.scores) if not np.isfinite(float(row["score"]))]
    if not failed:
        return None
    reason = scored.scores[failed[0]].get("error", "its score is not a number")
    return (
        f"{scored.name} failed on {len(failed):,} of {len(rows):,} rows, and its figures cover "
        f"only the rest. The first is {rows['id'].iloc[failed[0]]}: {reason}"
    )


def _overlap(scored: Scored, rows: pd.DataFrame) -> tuple[str, str] | None:
    """A short flag and a sentence, if the scorer has met these rows or scenes before."""
    if scored.seen is None:
        return None
    if count := scored.seen.count_rows(rows):
        return SEEN_ROWS, (
            f"{scored.name} was trained or validated on {count:,} of these {len(rows):,} rows, "
            "so its figures overstate how it does on new content."
        )
    if scenes := scored.seen.scenes_among(rows):
        shown = ", ".join(scenes[:12]) + (" and more" if len(scenes) > 12 else "")
        return SHARED_SCENES, (
            f"Test rows share scenes with {scored.name}'s training ({shown}), which flatters it."
        )
    return None
