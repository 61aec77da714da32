"""Crops in a grid of scenes by methods, as papers print them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from gsiqa.media.base import Frame
from gsiqa.report.style import COLOURS, GREY, STYLE, short
from gsiqa.scoring.summary import figure


@dataclass(frozen=True)
class Crop:
    view: str
    photograph: Frame
    box: tuple[slice, slice]
    renders: Mapping[str, Frame]
    """Cut to the box."""
    scores: Mapping[str, float]
    spread: float


@rc_context(STYLE)
def crop_grid(crops: Mapping[str, Crop], methods: Sequence[str], rises: bool) -> Figure:
    """Placed by hand: a layout engine takes seconds for a hundred axes."""
    titles = ["", "Photograph", *map(short, methods)]
    width, gap, left, head, foot = min(1.9, 10.8 / len(titles)), 0.04, 0.25, 0.25, 0.22
    height = width * 3 / 4
    size = left + len(titles) * (width + gap), head + len(crops) * (height + foot)
    drawn = Figure(figsize=size)
    for row, (scene, crop) in enumerate(crops.items()):
        bottom = size[1] - head - row * (height + foot) - height
        best = (max if rises else min)(crop.scores.values())
        cells = [crop.photograph, crop.photograph[crop.box], *map(crop.renders.get, methods)]
        for column, pixels in enumerate(cells):
            x = left + column * (width + gap)
            middle = (x + width / 2) / size[0]
            if row == 0:
                drawn.text(middle, 1 - (head - 0.06) / size[1], titles[column], ha="center")
            if pixels is None:
                drawn.text(
                    middle, (bottom + height / 2) / size[1], "no render", ha="center", color=GREY
                )
                continue
            axes = drawn.add_axes(
                (x / size[0], bottom / size[1], width / size[0], height / size[1])
            )
            axes.set_axis_off()
            if column == 0:
                small = Image.fromarray(pixels)
                small.thumbnail((400, 400))
                extent = (0, pixels.shape[1], pixels.shape[0], 0)
                axes.imshow(small, extent=extent, interpolation="none")
                ys, xs = crop.box
                sides = xs.stop - xs.start, ys.stop - ys.start
                axes.add_patch(
                    Rectangle((xs.start, ys.start), *sides, fill=False, ec=COLOURS[1], lw=1.4)
                )
            else:
                axes.imshow(pixels, interpolation="none")
            score = crop.scores[methods[column - 2]] if column > 1 else None
            text = figure(score) if score is not None else short(crop.view) * (column == 0)
            weight = "bold" if score == best else "normal"
            drawn.text(
                middle,
                (bottom - 0.03) / size[1],
                text,
                ha="center",
                va="top",
                size=8,
                weight=weight,
            )
        at = (left - 0.05) / size[0], (bottom + height / 2) / size[1]
        drawn.text(*at, short(scene), rotation=90, ha="right", va="center")
    return drawn
