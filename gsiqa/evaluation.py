"""Scores and labels to results."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from gsiqa.card import Seen
from gsiqa.manifest import COMPUTED, Manifest
from gsiqa.splits import belongs_to, subsets_present
from gsiqa.stats.agreement import agreement

SEEN_ROWS, SHARED_SCENES = "includes rows seen in training", "shares scenes with training"
"""The flags in the `note` column of `metrics.csv`."""


@dataclass(frozen=True)
class Scored:
    """One scorer's results for every row of a manifest, in its order."""

    name: str
    scores: Sequence[Mapping[str, float]]
    higher_is_better: bool
    seen: Seen

    def columns(self) -> pd.DataFrame:
        table = pd.DataFrame(self.scores)
        return table.rename(columns=lambda k: self.name if k == "score" else f"{self.name}_{k}")


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    rising: dict[str, bool]
    """For each scorer, whether its declared direction is the labels'."""
    predictions: pd.DataFrame
    metrics: pd.DataFrame
    warnings: list[str]
    """What limits the meaning of the figures."""

    @property
    def scorers(self) -> list[str]:
        return list(self.rising)

    def turned(self, scorer: str) -> np.ndarray:
        return self.predictions[scorer].to_numpy() * (1 if self.rising[scorer] else -1)


def evaluate(manifest: Manifest, scored: Sequence[Scored]) -> Results:
    rows = manifest.rows
    columns = [rows[["id", "scene", "subset", "mos"]], *(each.columns() for each in scored)]
    predictions = pd.concat(columns, axis=1)
    rising = {each.name: each.higher_is_better == manifest.higher_is_better for each in scored}
    warnings, tables = [], []
    if manifest.computed_labels:
        predictions["label_source"] = COMPUTED
    for each in scored:
        flags = [f"labels {COMPUTED}"] if manifest.computed_labels else []
        if overlap := _overlap(each, rows):
            flags.append(overlap[0])
            warnings.append(overlap[1])
        tables.append(metrics_table(predictions, each.name, rising[each.name], flags))
    return Results(manifest, rising, predictions, pd.concat(tables, ignore_index=True), warnings)


def metrics_table(
    predictions: pd.DataFrame, scorer: str, rising: bool = True, flags: Sequence[str] = ()
) -> pd.DataFrame:
    records = []
    for subset in subsets_present(predictions):
        rows = predictions[belongs_to(predictions, subset)]
        scores = rows[scorer].to_numpy() * (1 if rising else -1)
        found = agreement(scores, rows["mos"].to_numpy(), rows["scene"].to_numpy())
        found.note = "; ".join(filter(None, [*flags, found.note]))
        records.append({"scorer": scorer, "subset": subset, **asdict(found)})
    return pd.DataFrame(records)


def _overlap(scored: Scored, rows: pd.DataFrame) -> tuple[str, str] | None:
    """A short flag and a sentence, if the scorer has met these rows or scenes before."""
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
