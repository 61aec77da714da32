"""Each method at its default setting, as in VBench's Table VII; training against novel views."""

from dataclasses import replace

import pandas as pd

from gsiqa.analysis.codecs.curves import CodecScores
from gsiqa.analysis.codecs.models import MODEL
from gsiqa.analysis.methods import layout
from gsiqa.analysis.methods.scene_means import SceneMeans
from gsiqa.analysis.stats.jackknife import Estimate
from gsiqa.io.tables.typeset import Table

VIEWS = ("train", "novel")


def quality_and_size(means: SceneMeans) -> Table:
    table = layout.by_data_set(means, "Quality and size", {})
    lead = "Each method at its default level, or at its largest model where none is marked default."
    return replace(table, caption=f"{lead} {table.caption}")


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
        low, high = Estimate.of_mean(gaps.to_numpy()).interval()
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
