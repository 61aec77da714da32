"""A run's own plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.splits import subsets_present
from gsiqa.models.card import Epoch
from gsiqa.report.style import COLOURS, GREY, MOST_VECTOR_POINTS, STYLE, short


@rc_context(STYLE)
def scatter(table: ScoreTable, scorer: str) -> Figure:
    """Labels against scores, coloured once by subset and once by scene."""
    rows = table.predictions
    groupings = {
        "subset": subsets_present(rows)[1:],
        "scene": sorted(set(rows["scene"]) - {""})[: len(COLOURS)],
    }
    groupings = {column: names for column, names in groupings.items() if names} or {"scene": []}
    figure = Figure(figsize=(4.6 * len(groupings), 3.9), layout="constrained")
    panels = figure.subplots(ncols=len(groupings), squeeze=False)[0]
    for axes, (column, names) in zip(panels, groupings.items(), strict=True):
        names = names[: len(COLOURS)]
        groups = [(name, rows[column] == name, COLOURS[i]) for i, name in enumerate(names)]
        groups.append(("other", ~rows[column].isin(names), GREY))
        shown = [(name, rows[keep], colour) for name, keep, colour in groups if keep.any()]
        many = len(rows) > MOST_VECTOR_POINTS
        dots = [
            axes.scatter(
                part[scorer],
                part["mos"],
                5 if many else 16,
                colour,
                alpha=0.7,
                lw=0,
                rasterized=many,
            )
            for _, part, colour in shown
        ]
        if names:
            axes.legend(dots, [short(name) for name, _, _ in shown], title=column, fontsize=8)
        axes.set(xlabel=f"{scorer} score", ylabel=table.label_name)
    return figure


@rc_context(STYLE)
def curves(history: Sequence[Epoch], chosen: Epoch | None) -> Figure:
    figure = Figure(figsize=(9.2, 2.9), layout="constrained")
    loss, validation = figure.subplots(ncols=2)
    _curve(loss, history, "train_loss", "training loss", COLOURS[0])
    _curve(validation, history, "val_srcc", "SRCC", COLOURS[0])
    _curve(validation, history, "val_plcc", "PLCC", COLOURS[1])
    if chosen:
        validation.axvline(chosen.epoch, color=GREY, linestyle=":", label="these weights")
    loss.set(ylabel="training loss")
    validation.set(ylabel="validation")
    validation.legend()
    return figure


@rc_context(STYLE)
def as_pixels(figure: Figure) -> np.ndarray:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def _curve(axes: Axes, history: Sequence[Epoch], field: str, label: str, colour: str) -> None:
    points = [(e.epoch, getattr(e, field)) for e in history if getattr(e, field) is not None]
    axes.plot(*np.reshape(points, (-1, 2)).T, marker=".", color=colour, label=label)
    axes.set_xlabel("epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
