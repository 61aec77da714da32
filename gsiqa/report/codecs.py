"""The sections of the report of `gsiqa codecs`."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from gsiqa.analysis.codecs.bjontegaard import APART, GOOD_OVERLAP, LOW_OVERLAP, SHORT, TOO_SHORT
from gsiqa.analysis.codecs.curves import SOME_SCENES, CodecScores
from gsiqa.analysis.codecs.findings import VIEWS
from gsiqa.analysis.codecs.tables import quality_and_size, view_means
from gsiqa.analysis.findings import Findings
from gsiqa.analysis.methods.scene_means import SceneMeans, in_order
from gsiqa.analysis.stats.jackknife import MIN_SCENES
from gsiqa.io.tables.typeset import UNDEFINED, Table, number
from gsiqa.report.document import Plot, Section
from gsiqa.report.style import COLOURS, GREY, STYLE, short

SCENES_TO_A_FIGURE = 24
_MARKERS = "os^Dv<>"


def sections(codecs: CodecScores, findings: Findings) -> list[Section]:
    deltas = findings.table if "bd_rate" in findings.table else None
    views = findings.side_tables.get(VIEWS)
    points, last = codecs.points(), []
    found: list[Section] = [quality_and_size(SceneMeans.of(codecs.table))]
    scenes = in_order(points["scene"])
    for start in range(0, len(scenes), SCENES_TO_A_FIGURE):
        title = "Rate and quality" + f", from scene {start + 1}" * bool(start)
        found.append(_curves(title, codecs, points, scenes[start : start + SCENES_TO_A_FIGURE]))
    if deltas is not None:
        caption = (
            "bd_rate is the percent more size than the anchor at equal quality, and bd_quality "
            "the change in quality at equal size. overlap is the share of the two curves' quality "
            "range that both cover. low and high bound the mean (95%), and need "
            f"{MIN_SCENES} scenes."
        )
        digits = {"bd_rate": 1, "low": 1, "high": 1, "overlap": 2}
        found.append(_rates(deltas))
        last.append(Table("BD-rate in detail", deltas, caption, digits))
    if views is not None:
        caption = (
            f"Mean {codecs.quality} of the models that have both kinds of view. low and high "
            f"bound the gap (95%), and need {MIN_SCENES} scenes."
        )
        digits = {"bd_rate_train": 1, "bd_rate_novel": 1}
        found.append(Table("Training against novel views", views, caption, digits))
        found.append(_views(codecs))
    front = points[points["on_scene_front"]].drop(columns=["on_own_front", "on_scene_front"])
    front = front.sort_values(["scene", "size"]).rename(columns={"quality": codecs.quality})
    caption = "The models that no other in their scene beats in both size and quality."
    return [*found, *last, Table("Pareto fronts", front, caption)]


def _rates(deltas: pd.DataFrame) -> Table:
    """A column for each method, with a word or a mark wherever a number alone would mislead."""

    def cell(row: pd.Series) -> str:
        if pd.isna(row["bd_rate"]):
            words = {TOO_SHORT: TOO_SHORT, APART: "apart"}
            return next((word for key, word in words.items() if key in row["note"]), UNDEFINED)
        weak = any(key in row["note"] for key in (LOW_OVERLAP, SHORT, SOME_SCENES))
        return number(row["bd_rate"], 1) + "*" * weak

    texts = deltas.assign(text=deltas.apply(cell, axis=1)).groupby("method", sort=False)["text"]
    columns = [(name, list(cells)) for name, cells in texts]
    columns.insert(0, ("Scene", list(deltas["scene"][: len(columns[0][1])])))
    frame = pd.DataFrame([cells for _, cells in columns], [name for name, _ in columns]).T
    caption = (
        "Percent more size than the anchor at equal quality, so below zero is better. * rests on "
        f"an overlap under {GOOD_OVERLAP:.0%}, a short curve, or only some of the scenes."
    )
    return Table("BD-rate", frame, caption)


def _looks(codecs: CodecScores) -> dict[str, dict]:
    """Six colours and seven markers tell 42 methods apart."""
    return {
        method: {"color": COLOURS[i % len(COLOURS)], "marker": _MARKERS[i % len(_MARKERS)], "ms": 4}
        for i, method in enumerate(codecs.methods)
    }


@rc_context(STYLE)
def _curves(title: str, codecs: CodecScores, points: pd.DataFrame, scenes: Sequence[str]) -> Plot:
    across = min(len(scenes), 3 if len(scenes) <= 9 else 4)
    down, width = math.ceil(len(scenes) / across), min(4.6, 9.2 / across)
    looks = _looks(codecs)
    columns = max(2, int(width * across / 1.8))
    legend = 0.22 * math.ceil((len(looks) + 1) / columns)
    figure = Figure(figsize=(width * across, 0.8 * width * down + legend), layout="constrained")
    for index, scene in enumerate(scenes):
        axes, own = figure.add_subplot(down, across, index + 1), points[points["scene"] == scene]
        front = own[own["on_scene_front"]].sort_values("size")
        axes.step(front["size"], front["quality"], where="post", color="#dddddd", lw=5)
        for method, part in own.groupby("method"):
            kept, rest = part[part["on_own_front"]], part[~part["on_own_front"]]
            axes.plot(kept["size"], kept["quality"], lw=1.2, **looks[method])
            axes.plot(rest["size"], rest["quality"], lw=0, mfc="none", mew=0.7, **looks[method])
        log_sizes(axes, own["size"])
        axes.set_title(short(scene), fontsize=9)
        axes.set_xlabel(short(codecs.table.headers["size"]) * (index + across >= len(scenes)))
        axes.set_ylabel(short(codecs.quality) * (index % across == 0))
    keys = [*(Line2D([], [], **look) for look in looks.values()), Line2D([], [], c="#dddddd", lw=5)]
    names = [*map(short, looks), "Pareto front"]
    figure.legend(keys, names, loc="outside upper center", ncols=columns, frameon=False)
    caption = (
        "A point is one model, averaged over its views. Hollow points are beaten by a smaller "
        "model of the same method, and are left out of the BD-rate."
    )
    return Plot(title, figure, caption)


def log_sizes(axes: Axes, sizes: pd.Series) -> None:
    """Plain numbers as labels, and a few of them for any range."""
    span = sizes.max() / sizes.min()
    if span > 4:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 60 else (1,)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())


@rc_context(STYLE)
def _views(codecs: CodecScores) -> Plot:
    figure = Figure(figsize=(6, 4.2), layout="constrained")
    axes, means, looks = figure.subplots(), view_means(codecs), _looks(codecs)
    dots = [
        axes.plot(part["train"], part["novel"], lw=0, mew=0, alpha=0.7, **look)[0]
        for method, look in looks.items()
        for part in [means[means["method"] == method]]
    ]
    ends = [means[["train", "novel"]].min(axis=None), means[["train", "novel"]].max(axis=None)]
    axes.plot(ends, ends, color=GREY, lw=0.8)
    quality = short(codecs.quality)
    axes.set(xlabel=f"{quality}, training views", ylabel=f"{quality}, novel views")
    figure.legend(dots, list(map(short, looks)), loc="outside right upper", frameon=False)
    return Plot("Each model on both kinds of view", figure, "On the line, the two are equal.")
