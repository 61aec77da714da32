"""The scenes' means as papers print them."""

from collections.abc import Mapping
from itertools import batched

import pandas as pd

from gsiqa.analysis.methods.data_sets import ALL_SCENES
from gsiqa.analysis.methods.scene_means import PUBLISHED, SceneMeans
from gsiqa.analysis.methods.variants import family_of
from gsiqa.io.tables.typeset import UNDEFINED, Table, abridged, counted, number

SCENES_ACROSS = 9
MARKS = "The best is bold, the second best underlined."
_CAPITALS = ("psnr", "ssim", "lpips", "dists", "vmaf", "ms_ssim", "iw_ssim", "fsim", "vif", "mos")
_TITLES = frozendict(
    {name: name.upper().replace("_", "-") for name in _CAPITALS},
    splatqa="SplatQA",
    size_mb="Size (MB)",
)


def titles(means: SceneMeans) -> dict[str, str]:
    """LPIPS for lpips_3dgs, unless another LPIPS stands beside it."""
    families = {name: family_of(name) or name for name in means.values}
    alone = (name for name in families if [*families.values()].count(families[name]) == 1)
    return {name: name for name in families} | {n: _TITLES.get(families[n], n) for n in alone}


def digits(means: SceneMeans, name: str) -> int:
    """27.41 dB, an SSIM of 0.815, and 734.0 MB."""
    values = means.values[name].abs()
    if name == means.size and values.min() >= 1:
        return 1
    return 2 if values.max() > 1.5 else 5 if values.max() < 0.01 else 3


def by_data_set(means: SceneMeans, title: str, names: Mapping[str, str]) -> Table:
    by_set = means.over("dataset", "method")
    columns = {
        (data_set, _with_arrow(means, name, names)): (name, by_set[name].xs(data_set))
        for data_set in dict(means.scenes)
        for name in means.values
    }
    return _ranked(means, title, f"Means of the scenes' means. {MARKS}", columns)


def one_by_one(table: Table) -> dict[str, pd.DataFrame]:
    """Each data set's part as text, narrow enough for a console."""
    frame = table.printed()
    return {
        name: pd.concat([frame["", "Method"].rename(name), frame[name]], axis=1)
        for name in frame.columns.unique(0)[1:]
    }


def by_scene(means: SceneMeans, names: Mapping[str, str]) -> list[Table]:
    """For each column of the main table, a table for every nine scenes."""
    tables, parts = [], list(batched(means.scenes, SCENES_ACROSS, strict=False))
    values = means.values.where(means.is_measured, axis=0).dropna(how="all")
    shown = list(values.index.unique("method"))
    for name in values.dropna(axis=1, how="all"):
        wide = values[name].unstack(["dataset", "scene"])
        wide = wide.reindex(shown, columns=pd.MultiIndex.from_tuples(means.scenes))
        for place, scenes in enumerate(parts, 1):
            part = f", {place} of {len(parts)}" * (len(parts) > 1)
            title = f"{_with_arrow(means, name, names)} by scene{part}"
            table = _ranked(means, title, MARKS, {scene: (name, wide[scene]) for scene in scenes})
            tables.append(without_lone_group(table))
    return tables


def without_lone_group(table: Table) -> Table:
    """A header over all columns says nothing unless it names a data set."""
    return table.under_one_header() if table.frame.columns[-1][0] == ALL_SCENES else table


def leaders(means: SceneMeans, names: Mapping[str, str]) -> str:
    """Who is best in the named columns over all scenes, with ties as printed."""
    overall, scenes = means.over("method"), counted(len(means.scenes), "scene")
    leads: dict[str, list[str]] = {}
    for name, values in overall[list(names)].dropna(axis=1, how="all").items():
        texts = values.dropna().map(lambda value, n=name: number(value, digits(means, n)))
        top = texts[values.idxmax() if means.rises[name] else values.idxmin()]
        what = f"size ({top} MB)" if name == "size_mb" else f"{names[name]} ({top})"
        leads.setdefault(abridged(texts.index[texts == top]), []).append(what)

    if not leads:
        return f"No method has all {scenes}, so none is best over them."
    best = "the best " * (len(overall) > 1)
    clauses = [
        f"{who} {'has' if who in overall.index else 'have'} {best}{abridged(what)}"
        for who, what in leads.items()
    ]
    if lacking := list(overall.index[overall[means.scorers].isna().all(axis=1)]):
        clauses.append(f"{abridged(lacking)} cannot be ranked without every scene")
    return f"Over {scenes}, {'; '.join(clauses)}."


def _with_arrow(means: SceneMeans, name: str, names: Mapping[str, str]) -> str:
    return names.get(name, name).rstrip("↑↓ ") + ("↑" if means.rises[name] else "↓")


def _ranked(
    means: SceneMeans, title: str, caption: str, columns: Mapping[tuple, tuple[str, pd.Series]]
) -> Table:
    frame = pd.DataFrame({header: values for header, (_, values) in columns.items()})
    footnotes = [f"{PUBLISHED} Published or reported, not scored here."] * any(
        method.endswith(PUBLISHED) for method in frame.index
    )
    footnotes += [f"{UNDEFINED} Results are lacking."] * bool(frame.isna().any(axis=None))
    frame.insert(0, ("", "Method"), frame.index)
    return Table(
        title,
        frame.reset_index(drop=True),
        caption,
        {header: digits(means, name) for header, (name, _) in columns.items()},
        {header: means.rises[name] for header, (name, _) in columns.items()},
        footnotes=footnotes,
    )
