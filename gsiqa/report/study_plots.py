"""The figures with which the two benchmark papers validate their data."""

import math

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.stats import gaussian_kde

from gsiqa.manifest import UNDISTORTED
from gsiqa.report.codecs import SCENES_TO_A_FIGURE, log_sizes
from gsiqa.report.document import Plot
from gsiqa.report.style import COLOURS, GREY, STYLE, short

VIEWS = {"train": "training views", "novel": "novel views"}
MOST_NUMBERED = 60
USUAL_SCALES = ((0, 1), (1, 5), (0, 5), (0, 10), (0, 100))

type Scale = tuple[float, float]


def scale_of(labels: pd.Series, given: Scale | None = None) -> Scale:
    """The narrowest usual one that holds the labels, or else their own range."""
    low, high = labels.min(), labels.max()
    # A difference from the reference can pass the scale's end a little.
    holding = (s for s in USUAL_SCALES if s[0] <= low and high <= s[1] + (s[1] - s[0]) / 10)
    start, end = given or next(holding, (low, high if high > low else low + 1))
    return min(start, low), max(end, high)


@rc_context(STYLE)
def content(scenes: pd.DataFrame) -> Plot:
    others = {"ti": "temporal information (TI)", "colourfulness": "colourfulness"}
    others = {column: name for column, name in others.items() if column in scenes}
    figure = Figure(figsize=(4.6 * len(others) + 0.6, 3.8), layout="constrained")
    panels = figure.subplots(ncols=len(others), squeeze=False)[0]
    for axes, (column, name) in zip(panels, others.items(), strict=True):
        axes.scatter(scenes["si"], scenes[column], 28, COLOURS[0], lw=0)
        for number, place in enumerate(scenes[["si", column]].to_numpy()[:MOST_NUMBERED], 1):
            axes.annotate(str(number), tuple(place), (4, 3), textcoords="offset points", fontsize=8)
        axes.margins(0.1)
        axes.set(xlabel="spatial information (SI)", ylabel=name)
    caption = "Numbered as in the table. A wide scatter means varied content."
    return Plot("Diversity of the scenes", figure, caption)


@rc_context(STYLE)
def histogram(rows: pd.DataFrame, label: str, scale: Scale) -> Plot:
    figure = Figure(figsize=(5.6, 3.2), layout="constrained")
    _distribution(figure.subplots(), rows["mos"].dropna(), scale, COLOURS[0], label)
    share = np.ptp(rows["mos"].dropna()) / np.ptp(scale)
    caption = (
        f"A sound study covers the whole scale. These labels span {share:.0%} "
        f"of {scale[0]:.3g} to {scale[1]:.3g}. The curve is a kernel density estimate."
    )
    return Plot(f"Distribution of the {label}", figure, caption)


@rc_context(STYLE)
def views(rows: pd.DataFrame, label: str, scale: Scale) -> Plot:
    figure = Figure(figsize=(5.6, 3.2), layout="constrained")
    axes = figure.subplots()
    for (view, name), colour in zip(VIEWS.items(), COLOURS, strict=False):
        values = rows["mos"][rows["view"] == view]
        _distribution(
            axes, values.dropna(), scale, colour, label, f"{name}, mean {values.mean():.2f}"
        )
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return Plot("Training against novel views", figure)


@rc_context(STYLE)
def against_size(rows: pd.DataFrame, scenes: list[str], label: str, scale: Scale) -> list[Plot]:
    """A figure for each method and up to 24 scenes."""
    keys = ["method", "scene", "subset", "parameter", "level", "size_mb"]
    models, plots = rows.groupby(keys, as_index=False)["mos"].mean(), []
    caption = (
        "A point is one model, averaged over its views. A line follows one parameter up to the "
        "default (black), and should rise with size."
    )
    for method, own in models.groupby("method"):
        present = [scene for scene in scenes if scene in set(own["scene"])]
        for start in range(0, len(present), SCENES_TO_A_FIGURE):
            title = f"{label[0].upper()}{label[1:]} against size" + f": {method}" * bool(method)
            title += f", from scene {start + 1}" * bool(start)
            figure = _size_panels(own, present[start : start + SCENES_TO_A_FIGURE], label, scale)
            plots.append(Plot(title, figure, caption))
    return plots


def _size_panels(models: pd.DataFrame, scenes: list[str], label: str, scale: Scale) -> Figure:
    across = min(len(scenes), 4)
    down, width = math.ceil(len(scenes) / across), min(4.6, 9.2 / across)
    figure = Figure(figsize=(width * across, 0.8 * width * down + 0.3), layout="constrained")
    series = models["parameter"].where(models["parameter"] != "", models["subset"])
    names = sorted(set(series) - {UNDISTORTED}, key=lambda name: (name in ("mix", ""), name))
    keys = {}
    for index, scene in enumerate(scenes):
        axes, own = figure.add_subplot(down, across, index + 1), models[models["scene"] == scene]
        default = own[own["subset"] == UNDISTORTED]
        for number, name in enumerate(names):
            is_mix = name == "mix"
            colour = GREY if is_mix else COLOURS[number % len(COLOURS)]
            part = own[series[own.index] == name]
            part = (part if is_mix else pd.concat([part, default])).sort_values("size_mb")
            (keys[short(name) or "models"],) = axes.plot(
                part["size_mb"], part["mos"], "o" if is_mix else "o-", c=colour, lw=1.2, ms=4
            )
        axes.plot(default["size_mb"], default["mos"], "ko", ms=5)
        log_sizes(axes, own["size_mb"])
        axes.set_title(short(scene), fontsize=9)
        axes.set_xlabel("size (MB)" * (index + across >= len(scenes)))
        axes.set_ylim(np.add(scale, np.ptp(scale) * np.array([-0.04, 0.04])))
        axes.set_ylabel(label * (index % across == 0))
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=6, frameon=False)
    return figure


def _distribution(
    axes: Axes, values: pd.Series, scale: Scale, colour: str, label: str, name: str = ""
) -> None:
    edges = np.linspace(*scale, 21)
    axes.hist(values, edges.tolist(), color=colour, alpha=0.45, rwidth=0.95, label=name)
    if values.nunique() > 2:
        places = np.linspace(edges[0], edges[-1], 200)
        counts = gaussian_kde(values)(places) * len(values) * (edges[1] - edges[0])
        axes.plot(places, counts, color=colour)
    axes.set(xlabel=label, ylabel="stimuli", xlim=scale)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
