"""Each method at its default setting, as in VBench's Table VII; training against novel views."""

import pandas as pd

from gsiqa.analysis.codecs.curves import CodecScores, in_order
from gsiqa.analysis.codecs.models import MODEL
from gsiqa.analysis.stats import paired
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.typeset import Table
from gsiqa.manifest import UNDISTORTED

VIEWS = ("train", "novel")
_DATA_SETS = {
    "Mip-NeRF 360": "bicycle bonsai counter flowers garden kitchen room stump treehill",
    "Tanks and Temples": "train truck",
    "Deep Blending": "drjohnson playroom",
}
_PLACES = {name: place for place, name in enumerate(_DATA_SETS)}
_DATA_SET_OF = {scene: name for name, scenes in _DATA_SETS.items() for scene in scenes.split()}


def quality_and_size(codecs: CodecScores) -> Table:
    """Means over views, then over the scenes of each data set."""
    table, rows = codecs.table, codecs.table.rows
    size = table.headers["size"]
    marked = (rows["subset"] == UNDISTORTED) | (rows["level"].str.casefold() == UNDISTORTED)
    pair = [rows["method"], rows["scene"]]
    candidates = rows["size"].where(marked | ~marked.groupby(pair).transform("any"))
    chosen = candidates == candidates.groupby(pair).transform("max")

    values = table.scores.assign(**{size: rows["size"]})
    keys = [_data_sets(rows).rename("set"), *pair]
    by_scene = values[chosen].groupby([key[chosen] for key in keys]).mean()
    # A scene without a score leaves the mean undefined; leaving it out would change the contest.
    means = by_scene.groupby(["set", "method"]).mean(skipna=False)
    scenes = by_scene.groupby(["set", "method"]).size()

    rises = {**table.higher_is_better, size: False}
    columns: dict[tuple[str, str], object] = {("", "Method"): codecs.methods}
    ranked: dict[tuple[str, str], bool] = {}
    digits, uneven = {}, False
    for name in sorted(in_order(keys[0]), key=lambda each: _PLACES.get(each, len(_PLACES))):
        counts = scenes[name].reindex(codecs.methods, fill_value=0)
        even = (counts == rows["scene"][keys[0] == name].nunique()).all()
        for column in values:
            header = (name, f"{column}{'↑' if rises[column] else '↓'}")
            columns[header] = means.loc[name, column].reindex(codecs.methods).to_numpy()
            digits[header] = 2 if values[column].abs().max() > 1.5 else 4
            ranked |= {header: rises[column]} if even else {}
        if not even:
            columns[name, "Scenes"], uneven = counts.to_numpy(), True
    caption = (
        "Each method at its default level, or at its largest model where none is marked default; "
        "means over scenes. The best is bold, the second best underlined."
    ) + " Methods that cover different scenes are not ranked." * uneven
    frame = pd.DataFrame(columns)
    return Table("Quality and size", frame, caption, digits, ranked)


def by_data_set(summary: Table) -> list[pd.DataFrame]:
    """The same, narrow enough for a console."""
    frame = summary.frame
    names = frame.columns.get_level_values(0).unique()[1:]
    return [pd.concat([frame["", "Method"].rename(name), frame[name]], axis=1) for name in names]


def has_both_views(codecs: CodecScores) -> bool:
    return set(VIEWS) <= set(codecs.table.rows["view"])


def view_means(codecs: CodecScores) -> pd.DataFrame:
    """`train` and `novel` for each model that has both."""
    rows = codecs.table.rows.assign(quality=codecs.table.scores[codecs.quality])
    means = rows.groupby([*MODEL, "view"])["quality"].mean().unstack("view")
    return means[list(VIEWS)].dropna().reset_index()


def views(codecs: CodecScores, anchor: str | None, interpolation: str) -> pd.DataFrame:
    """For each method: both means, their paired gap, and the BD-rate on each kind of view."""
    by_scene = view_means(codecs).groupby(["method", "scene"])[list(VIEWS)].mean()
    records = []
    for method in codecs.methods:
        own = by_scene[by_scene.index.get_level_values("method") == method]
        gaps = own["novel"] - own["train"]
        low, high = paired.mean_interval(gaps.to_numpy())
        record = {"method": method, **own.mean(), "novel_minus_train": gaps.mean()}
        records.append(record | {"low": low, "high": high, "scenes": len(own)})
    table = pd.DataFrame(records)
    if anchor is None:
        return table
    for view in VIEWS:
        deltas = codecs.where(codecs.table.rows["view"] == view).deltas(anchor, interpolation)
        means = deltas.drop_duplicates("method", keep="last").set_index("method")
        table[f"bd_rate_{view}"] = table["method"].map(means["bd_rate"])
    return table


def _data_sets(rows: pd.DataFrame) -> pd.Series:
    """The table's own, or the usual three if every scene belongs to one."""
    if (rows["dataset"] != "").any():
        return rows["dataset"].replace("", "other")
    usual = rows["scene"].map({s: _DATA_SET_OF.get(simplified(s)) for s in rows["scene"].unique()})
    return usual if usual.notna().all() else pd.Series("all scenes", index=rows.index)
