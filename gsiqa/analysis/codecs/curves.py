"""Rate against quality: each model's point, and each method against the anchor."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from gsiqa.analysis.codecs import models
from gsiqa.analysis.codecs.bjontegaard import LOW_OVERLAP, SHORT, Curve, bjontegaard
from gsiqa.analysis.methods.scene_means import in_order
from gsiqa.analysis.scores.headers import SETTINGS
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.analysis.stats.jackknife import Estimate
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.typeset import counted

EVERY_SCENE, SOME_SCENES = "all", "only"


@dataclass(frozen=True)
class CodecScores:
    table: ScoreTable
    """The labels, if there are any, are among its scores."""
    quality: str

    @classmethod
    def of(cls, table: ScoreTable, quality: str | None, chosen: Iterable[str] = ()) -> CodecScores:
        """`chosen` are the columns by which the user has already picked rows."""
        table, label = table.scoring_labels(), table.headers.get("mos")
        if (quality := quality or label) is None:
            raise GsiqaError(
                f"{table.name} has no MOS. Choose --quality among: {', '.join(table.scores)}."
            )
        quality, rows = table.scorer(quality), table.rows
        for fault, wrong in (
            ("no method", rows["method"] == ""),
            ("a size of zero or less", rows["size"] <= 0),
        ):
            if (wrong := wrong & rows["size"].notna()).any():
                raise GsiqaError(listing(f"Rows with {fault}", list(rows.index[wrong])))
        usable = rows["size"].notna() & table.scores[quality].notna()
        if not usable.any():
            raise GsiqaError(f"No row of {table.name} has both a size and {quality}.")
        if len(lacking := rows.index[~usable]):
            table = table.noting(
                f"The curves leave out {counted(len(lacking), 'row')} with no size or {quality}. "
                f"The first is {lacking[0]}."
            )
        table = models.with_distinct_scenes(table.where(rows["size"].notna()))
        if table.headers.get("iteration") not in {table.headers[name] for name in chosen}:
            table = models.at_last_iteration(table)
        models.require_distinct_methods(table.rows)
        return cls(table, quality)

    @property
    def sign(self) -> int:
        return 1 if self.table.higher_is_better[self.quality] else -1

    @property
    def methods(self) -> list[str]:
        return in_order(self.table.rows["method"])

    def where(self, keep: pd.Series) -> CodecScores:
        return replace(self, table=self.table.where(keep))

    def points(self) -> pd.DataFrame:
        """A row for each model, with the mean quality of its views and the fronts it is on."""
        rows = self.table.rows.assign(quality=self.table.scores[self.quality])
        by_model = rows.dropna(subset="quality").groupby(models.MODEL)["quality"]
        points = by_model.agg(quality="mean", rows="size").reset_index()
        for column, keys in (("on_own_front", ["scene", "method"]), ("on_scene_front", ["scene"])):
            found = np.zeros(len(points), bool)
            for _, part in points.groupby(keys):
                found[part.index] = self._curve(part).on_front()
            points[column] = found
        return points.drop(
            columns=[name for name in (*SETTINGS, "iteration") if (points[name] == "").all()]
        )

    def deltas(self, anchor: str, interpolation: str) -> pd.DataFrame:
        """Each other method in each scene, then its mean over the scenes that have a value."""
        points = self.points()
        curves = {key: self._curve(part) for key, part in points.groupby(["method", "scene"])}
        nothing, rows = self._curve(points[:0]), []
        for method in (method for method in self.methods if method != anchor):
            own = []
            for scene in in_order(self.table.rows["scene"]):
                base, other = (curves.get((name, scene), nothing) for name in (anchor, method))
                delta = asdict(bjontegaard(base, other, interpolation))
                delta["bd_quality"] *= self.sign
                own.append({"method": method, "scene": scene, **delta})
            rows += [*own, {"method": method, "scene": EVERY_SCENE, **_mean(pd.DataFrame(own))}]
        order = ["method", "scene", "bd_rate", "overlap", "bd_quality", "low", "high"]
        table = pd.DataFrame(rows, columns=[*order, "points", "anchor_points", "note"])
        return table.astype({"points": "Int64", "anchor_points": "Int64"})

    def _curve(self, points: pd.DataFrame) -> Curve:
        return Curve(points["size"].to_numpy(), self.sign * points["quality"].to_numpy())


def _mean(scenes: pd.DataFrame) -> dict[str, object]:
    valued = scenes.dropna(subset="bd_rate")
    some = f"{SOME_SCENES} {len(valued)} of " * (len(valued) < len(scenes))
    notes = [f"mean of {some}{counted(len(scenes), 'scene')}"]
    for weakness in (LOW_OVERLAP, SHORT):
        if count := valued["note"].str.contains(weakness).sum():
            notes.append(f"{weakness} in {count}")
    # A mean of the gains in quality over other scenes than the rate's would mislead.
    means = {name: valued[name].mean(skipna=False) for name in ("bd_rate", "overlap", "bd_quality")}
    low_end, high_end = Estimate.of_mean(valued["bd_rate"].to_numpy()).interval()
    return means | {"low": np.maximum(low_end, -100), "high": high_end, "note": "; ".join(notes)}
