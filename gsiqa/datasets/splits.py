"""Divide a manifest's rows into training, validation and test.

A split depends on the rows' names and its own seed: not on row order, nor on the training seed.
"""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.manifest import SUBSETS, UNDISTORTED, Manifest
from gsiqa.runtime.seeds import digest

FOLDS = 5
PARTITIONS = ("train", "val", "test")


@dataclass(frozen=True)
class Split:
    name: Literal["scene", "paper", "given", "none"] = "scene"
    fold: int = 0
    seed: int = 0
    val_fraction: float = 0.125
    """The share of the training part that is set aside to choose checkpoints."""

    def __post_init__(self) -> None:
        if not 0 <= self.fold < FOLDS:
            raise GsiqaError(f"split.fold={self.fold}: folds are numbered 0 to {FOLDS - 1}.")
        if not 0 < self.val_fraction <= 0.5:
            raise GsiqaError("split.val_fraction must be above 0 and at most 0.5.")

    def partitions(self, manifest: Manifest) -> pd.Series:
        """`train`, `val` or `test` for each row."""
        rows = manifest.rows
        if self.name == "none":
            return pd.Series("test", index=rows.index)
        if (rows["scene"] == "").any():
            raise GsiqaError(
                f"{manifest.source} has no scene column and no reference column, so it cannot be "
                "split without training and test sharing content. Add a scene column, name one "
                "with data.columns.scene=HEADER, or take it from the path with "
                "\"data.pattern='(?P<scene>[^/]+)/[^/]+$'\"."
            )
        if self.name == "given":
            return self._given(manifest)
        return self._by_scene(manifest) if self.name == "scene" else self._within_scenes(rows)

    def describe(self) -> str:
        return f"{self.name}, fold {self.fold}" if self.name in ("scene", "paper") else self.name

    def _shuffled(self, names: pd.Series) -> list[str]:
        return sorted(set(names), key=lambda name: (digest(self.seed, name.casefold()), name))

    def _deal(self, names: list[str], first: int = 0) -> dict[str, str]:
        """Deal names to the folds in turn; validation takes from the folds after the test fold."""
        folds = min(FOLDS, len(names)) if self.name == "scene" else FOLDS
        distance = {name: (turn - self.fold) % folds for turn, name in enumerate(names, first)}
        rest = sorted((name for name in names if distance[name]), key=distance.__getitem__)
        return dict.fromkeys(names, "test") | self._set_aside(rest)

    def _set_aside(self, names: list[str]) -> dict[str, str]:
        count = max(1, int(len(names) * self.val_fraction + 0.5)) if len(names) > 1 else 0
        return dict.fromkeys(names, "train") | dict.fromkeys(names[:count], "val")

    def _by_scene(self, manifest: Manifest) -> pd.Series:
        scenes = self._shuffled(manifest.rows["scene"])
        if len(scenes) < len(PARTITIONS):
            raise GsiqaError(
                f"{manifest.source} has {len(scenes)} scene(s). split=scene needs three: one each "
                "to train, validate and test. split=paper shares scenes between the three, and "
                "split=none only evaluates."
            )
        if self.fold >= len(scenes):
            raise GsiqaError(
                f"split.fold={self.fold}: {len(scenes)} scenes give only as many folds."
            )
        return manifest.rows["scene"].map(self._deal(scenes))

    def _within_scenes(self, rows: pd.DataFrame) -> pd.Series:
        dealt: dict[str, str] = {}
        for _, ids in rows["id"].groupby([rows["subset"], rows["scene"].str.casefold()]):
            # Each group starts where the last stopped, so small groups still add up to 4:1.
            dealt |= self._deal(self._shuffled(ids), first=len(dealt))
        return rows["id"].map(dealt)

    def _given(self, manifest: Manifest) -> pd.Series:
        rows = manifest.rows
        given = rows["partition"]
        if (given == "").all():
            raise GsiqaError(f"split=given needs a partition column in {manifest.source}.")
        if len(wrong := rows[~given.isin(PARTITIONS)].sort_values("row")):
            title = f"{manifest.source}: partitions that are not train, val or test"
            raise GsiqaError(
                listing(title, [f"row {r.row}: {r.partition!r}" for r in wrong.itertuples()])
            )
        if (given == "val").any():
            return given
        training = rows[given == "train"]
        unit = training["scene" if training["scene"].nunique() > 1 else "id"]
        return unit.map(self._set_aside(self._shuffled(unit))).reindex(rows.index).fillna(given)


def in_subset(manifest: Manifest, subset: str) -> pd.Series:
    present = subsets_present(manifest.rows)
    if subset not in present:
        raise unknown(f"subset of {manifest.source}", subset, present)
    return belongs_to(manifest.rows, subset)


def belongs_to(rows: pd.DataFrame, subset: str) -> pd.Series:
    return (rows["subset"] == subset) | (subset == "all")


def subsets_present(rows: pd.DataFrame) -> list[str]:
    """`all`, the paper's subsets in its order, then the user's own."""
    named = set(rows["subset"].unique()) - {"", "all", UNDISTORTED}
    return ["all", *(name for name in SUBSETS if name in named), *sorted(named - set(SUBSETS))]
