"""Scores and labels to results."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product

import numpy as np
import pandas as pd
from natsort import natsorted

from gsiqa.analysis.stats.agreement import agreement
from gsiqa.datasets.columns import LOWER_IS_BETTER
from gsiqa.datasets.seen import Seen
from gsiqa.datasets.splits import belongs_to, subsets_present
from gsiqa.manifest import COMPUTED, FURTHER, Manifest
from gsiqa.runtime.hardware import in_threads

SEEN_ROWS, SHARED_SCENES = "includes rows seen in training", "shares scenes with training"
"""The flags in the `note` column of `metrics.csv`."""
CARRIED = ("method", "view", "level", "size_mb")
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
    carried = [name for name in CARRIED if name in rows and rows[name].dropna().ne("").any()]
    columns = [rows[["id", "scene", "subset", "mos"]], *(each.columns() for each in scored)]
    predictions = pd.concat([*columns, rows[carried]], axis=1)
    if manifest.computed_labels:
        predictions["label_source"] = COMPUTED
    if not manifest.higher_is_better:
        predictions["label_direction"] = LOWER_IS_BETTER
    rising = {each.name: each.higher_is_better == manifest.higher_is_better for each in scored}
    warnings, flags = [], {}
    for each in scored:
        flags[each.name] = [f"labels {COMPUTED}"] if manifest.computed_labels else []
        if overlap := _overlap(each, rows):
            flags[each.name].append(overlap[0])
            warnings.append(overlap[1])
        if failures := _failures(each, rows):
            warnings.append(failures)
    turned = predictions[list(rising)] * [1 if rises else -1 for rises in rising.values()]
    tables = [metrics_table(rows, turned, flags)]
    for part, labels in list(manifest.labels().items())[1:]:
        predictions[FURTHER + part] = labels
        # Judged against its own label, for each scorer that has learned it.
        owners = {f"{name}_{part}": name for name in rising if f"{name}_{part}" in predictions}
        own = predictions[list(owners)] * [1 if rising[name] else -1 for name in owners.values()]
        notes = {column: [*flags[name], f"against {part}"] for column, name in owners.items()}
        tables.append(metrics_table(rows.assign(mos=labels), own, notes))
    return Results(manifest, rising, predictions, pd.concat(tables, ignore_index=True), warnings)


def metrics_table(
    rows: pd.DataFrame,
    turned: pd.DataFrame,
    flags: Mapping[str, Sequence[str]] | None = None,
    by: Sequence[str] = (),
    plain_intervals: bool = False,
) -> pd.DataFrame:
    """`metrics.csv`, for scores that rise with `rows["mos"]`.

    After the subsets comes each value of the columns in `by`, named as in `method=HAC`.
    """
    parts = {subset: belongs_to(rows, subset).to_numpy() for subset in subsets_present(rows)}
    for column in by:
        values = natsorted(set(rows[column].unique()) - {""})
        parts |= {f"{column}={value}": (rows[column] == value).to_numpy() for value in values}
    labels, scenes = rows["mos"].to_numpy(float), pd.factorize(rows["scene"], sort=True)[0]
    columns = {scorer: turned[scorer].to_numpy(float) for scorer in turned}

    def record(scorer: str, part: str) -> dict[str, object]:
        keep = parts[part]
        found = agreement(columns[scorer][keep], labels[keep], scenes[keep], plain_intervals)
        found.note = "; ".join(filter(None, [*(flags or {}).get(scorer, ()), found.note]))
        return {"scorer": scorer, "subset": part, **asdict(found)}

    return pd.DataFrame(in_threads(lambda pair: record(*pair), product(columns, parts)))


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
