"""Each method's one model in each scene, as the means over its views."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from natsort import natsorted, ns

from gsiqa.analysis.methods.data_sets import OTHER_SCENES, data_sets_of, is_whole
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.known_scenes import SCENES
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.typeset import abridged
from gsiqa.manifest import UNDISTORTED

PUBLISHED = "†"
"""Ends the name of a method whose figures are others' word."""
OF_DATA_SET = "of_data_set"
"""The column that marks a row which only repeats a published mean over its data set."""
RUN = ["method", "dataset", "scene"]


@dataclass(frozen=True)
class SceneMeans:
    values: pd.DataFrame
    """A row for every method in every scene, indexed by `RUN`. NaN where the method lacks it."""
    rises: Mapping[str, bool]
    size: str | None
    """The column that is no scorer."""
    is_measured: pd.Series
    """False where the values are only those of the scene's whole data set."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: ScoreTable) -> SceneMeans:
        table = replace(table, rows=table.rows.assign(dataset=data_sets_of(table.rows)))
        methods, scenes = _methods(table.rows), _scenes(table.rows)
        table = _default_models(_comparable(table, scenes))
        rows, size = table.rows, table.headers.get("size")
        runs = [rows[name] for name in RUN]
        # Without its failed views, a run would be judged on other pictures than the rest.
        scored = table.scores.groupby(runs).count()
        views = scored.max(axis=1).mask(table.scores.isna().all(axis=1).groupby(runs).any())
        values = table.scores.groupby(runs).mean().where(scored.eq(views, axis=0))
        if size:
            values[size] = rows["size"].groupby(runs).mean().where(views.notna())
        every = pd.MultiIndex.from_tuples([(m, *s) for m in methods for s in scenes], names=RUN)
        is_measured = (~_of_data_set(rows)).groupby(runs).all().reindex(every, fill_value=True)
        rises = table.higher_is_better | ({size: False} if size else {})
        notes = (*table.notes, *_uneven_views(views.dropna()))
        return cls(values.reindex(every), rises, size, is_measured, notes)

    @property
    def methods(self) -> list[str]:
        return list(self.values.index.unique("method"))

    @property
    def scorers(self) -> list[str]:
        return [name for name in self.values if name != self.size]

    @cached_property
    def scenes(self) -> list[tuple[str, str]]:
        """Each with its data set."""
        return list(self.values.index.droplevel("method").unique())

    def over(self, *levels: str) -> pd.DataFrame:
        """A lacking scene leaves a mean undefined, since leaving it out changes the contest."""
        return self.values.groupby(list(levels), sort=False).mean(skipna=False)

    def has_scene(self) -> pd.Series:
        return self.values[self.scorers].notna().any(axis=1)

    def gaps(self) -> list[str]:
        """A sentence for each method that lacks a scene, or a figure in some."""
        found = []
        for method, part in self.values.groupby("method", sort=False):
            part = part.droplevel(["method", "dataset"])
            has = part[self.scorers].notna().any(axis=1)
            own = part[has].dropna(axis=1, how="all").isna()
            lacks = [f"scores in {abridged(part.index[~has])}"] * (not has.all())
            lacks += [f"{n} in {abridged(own.index[own[n]])}" for n in own if own[n].any()]
            found += [f"{method} lacks {'; '.join(lacks)}, so it has no mean there."] * bool(lacks)
        return found


def in_order(names: Iterable[str]) -> list[str]:
    return natsorted(sorted(set(names)), alg=ns.IGNORECASE)


def _methods(rows: pd.DataFrame) -> list[str]:
    """As in a paper: the published first, and ours last."""
    names = natsorted(in_order(rows["method"].unique()), lambda n: n.rstrip(PUBLISHED).casefold())
    return sorted(names, key=lambda n: (not n.endswith(PUBLISHED), n.casefold().startswith("ours")))


def _scenes(rows: pd.DataFrame) -> list[tuple[str, str]]:
    """Those of the user's own methods, since published rows are there to stand beside them."""
    own = rows[~rows["method"].str.endswith(PUBLISHED)]
    by_set = dict(list((own if len(own) else rows).groupby("dataset")["scene"]))
    names = dict.fromkeys([*SCENES, *in_order(by_set.keys() - {OTHER_SCENES}), OTHER_SCENES])
    found = []
    for name in (name for name in names if name in by_set):
        usual = {scene: place for place, scene in enumerate(SCENES.get(name, ()))}
        scenes = in_order(by_set[name].unique())
        found += [(name, s) for s in sorted(scenes, key=lambda s: usual.get(simplified(s), 99))]
    return found


def _of_data_set(rows: pd.DataFrame) -> pd.Series:
    return rows.get(OF_DATA_SET, pd.Series("", rows.index)) != ""


def _comparable(table: ScoreTable, scenes: list[tuple[str, str]]) -> ScoreTable:
    for name in dict(scenes):
        apart = _of_data_set(table.rows) & (table.rows["dataset"] == name)
        if apart.any() and not is_whole(name, [scene for of, scene in scenes if of == name]):
            table = table.where(~apart).noting(
                f"Published means over {name} are left out, since they cover other scenes."
            )
    return table


def _default_models(table: ScoreTable) -> ScoreTable:
    rows = table.rows
    runs = [rows[name] for name in RUN]
    marked = (rows["subset"] == UNDISTORTED) | (rows["level"].str.casefold() == UNDISTORTED)
    chosen = marked | ~marked.groupby(runs).transform("any")
    if "seed" not in map(simplified, table.unused):
        sizes = rows["size"].where(chosen)
        chosen &= ~(sizes < sizes.groupby(runs).transform("max"))
    if chosen.all():
        return table
    return table.where(chosen).noting(
        f"Of several models in a scene ({abridged(rows['method'][~chosen].unique())}), the table "
        "takes the default level, or else the largest."
    )


def _uneven_views(views: pd.Series) -> list[str]:
    """A lone row may be a scene's mean, and says nothing of its views."""
    views = views[views > 1]
    most = views.groupby(["dataset", "scene"]).transform("max")
    fewer = [
        f"{m} in {s} ({views[m, d, s]:g} of {most[m, d, s]:g})"
        for m, d, s in views.index[views < most]
    ]
    return [f"Scored on fewer views than another method: {abridged(fewer)}."] if fewer else []
