"""Plots that set many scorers side by side."""

import math

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.analysis.stats.jackknife import MIN_SCENES
from gsiqa.analysis.stats.logistic import fit_logistic
from gsiqa.analysis.stats.paired import NO_DIFFERENCE
from gsiqa.analysis.stats.standings import significance_matrix
from gsiqa.io.tables.typeset import counted
from gsiqa.manifest import FURTHER
from gsiqa.report.document import Plot
from gsiqa.report.style import COLOURS, GREY, MOST_VECTOR_POINTS, STYLE, short

RANKED = {"srcc": "SRCC", "plcc_fitted": "PLCC, fitted", "srcc_within_scene": "SRCC within scenes"}


@rc_context(STYLE)
def ranking(metrics: pd.DataFrame) -> Plot:
    rows = metrics[metrics["subset"] == "all"].sort_values("srcc", na_position="first")
    figure = Figure(figsize=(9.2, 0.8 + 0.2 * len(rows)), layout="constrained")
    panels, places = figure.subplots(ncols=len(RANKED), sharey=True), np.arange(len(rows))
    for axes, (name, label) in zip(panels, RANKED.items(), strict=True):
        axes.hlines(places, rows[f"{name}_low"], rows[f"{name}_high"], COLOURS[0], lw=1.2)
        axes.plot(rows[name], places, "o", color=COLOURS[0], markersize=4)
        axes.set(xlabel=label, ylim=(-0.7, len(rows) - 0.3))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.grid(color="#eeeeee")
        axes.set_axisbelow(True)
    panels[0].set_yticks(places, list(map(short, rows["scorer"])))
    caption = (
        "Lines are 95% intervals over scenes. Scorers share their scenes, so two intervals can "
        "overlap although one scorer is surely better."
        if rows["srcc_low"].notna().any()
        else f"Intervals need {MIN_SCENES} scenes or more."
    )
    return Plot("Ranking", figure, caption)


@rc_context(STYLE)
def scatters(table: ScoreTable) -> Plot:
    """For a table of one label."""
    scores, labels, label_name = table.scores, table.labels, table.label_name
    across = min(scores.shape[1], 3 if scores.shape[1] <= 9 else 5)
    down, side = math.ceil(scores.shape[1] / across), min(3.0, 9.2 / across)
    figure = Figure(figsize=(side * across, 0.9 * side * down), layout="constrained")
    many = scores.size > 5 * MOST_VECTOR_POINTS
    size = float(np.clip(60 / math.sqrt(len(labels)), 1, 4))
    margin = 0.05 * (np.nanmax(labels) - np.nanmin(labels)) or 1
    for index, name in enumerate(scores):
        axes = figure.add_subplot(down, across, index + 1)
        usable = np.isfinite(scores[name].to_numpy()) & np.isfinite(labels)
        x, y = scores[name].to_numpy()[usable], labels[usable]
        axes.plot(x, y, "o", ms=size, mew=0, alpha=0.55, color=COLOURS[0], rasterized=many)
        if fit := fit_logistic(x, y):
            axes.plot(np.sort(x), fit.values[np.argsort(x)], color=COLOURS[5], lw=1.2)
        axes.set_xlabel(short(name), fontsize=9 if across <= 3 else 8)
        axes.set_ylim(np.nanmin(labels) - margin, np.nanmax(labels) + margin)
        axes.set_ylabel("" if index % across else label_name)
        axes.tick_params(labelleft=index % across == 0, labelsize=8)
        axes.xaxis.set_major_locator(MaxNLocator(3))
    further = table.headers.get("mos", "").startswith(FURTHER)
    title = f"Scores against {table.headers['mos'] if further else 'labels'}"
    return Plot(title, figure, "The line is the fitted logistic.")


@rc_context(STYLE)
def significance(pairs: pd.DataFrame, statistic: str = "SRCC") -> Plot:
    matrix = significance_matrix(pairs)
    names, values = list(map(short, matrix.index)), matrix.to_numpy()
    side = 1.2 + 0.06 * max(map(len, names)) + 0.22 * len(names)
    figure = Figure(figsize=(side + 1.9, side), layout="constrained")
    axes = figure.subplots()
    meanings = {
        "row is worse": COLOURS[1],
        NO_DIFFERENCE: "#e3e6ea",
        "row is better": COLOURS[0],
    }
    colours = ListedColormap(list(meanings.values()))
    axes.pcolormesh(values, cmap=colours, vmin=-1, vmax=1, edgecolors="white", lw=0.6)
    # Signs as well as colours, for print in grey.
    for sign, marker in ((1, "+"), (-1, "_")):
        rows, columns = np.nonzero(values == sign)
        axes.plot(columns + 0.5, rows + 0.5, marker, color="white", markersize=5)
    places = np.arange(len(names)) + 0.5
    axes.set_xticks(places, names, rotation=90)
    axes.set_yticks(places, names)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    keys = [Patch(color=colour, label=text) for text, colour in reversed(meanings.items())]
    keys.append(Patch(facecolor="white", edgecolor=GREY, label="not tested"))
    figure.legend(handles=keys, loc="outside right upper", frameon=False)
    caption = (
        f"A paired test of {statistic} over scenes at the 5% level, corrected for "
        f"{counted(pairs['p'].count(), 'comparison')} by Holm's method. The best comes first."
    )
    return Plot("Which differences hold", figure, caption)
