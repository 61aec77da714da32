"""Where a scene's cameras stand and look, with the chosen views marked."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from gsiqa.io.tables.typeset import Table
from gsiqa.report.document import Document, Plot
from gsiqa.report.style import COLOURS, GREY, STYLE
from gsiqa.splat.camera import Camera
from gsiqa.study.viewpoints.selection import Viewpoints


def viewpoints_report(chosen: Viewpoints) -> Document:
    cameras, held, table = chosen.among.cameras, chosen.held_out, chosen.table
    # The numbers mark its rows in the plot, where names would run into each other.
    numbered = table.set_axis(range(1, len(table) + 1)).reset_index(names="number")
    caption = "score is the mean of the four criteria; represents is the size of a view's cluster."
    sections = (camera_plot(cameras, held, table), Table("Viewpoints", numbered, caption))
    facts = {"File": str(chosen.among.path), "Cameras": f"{len(cameras)}, {len(held)} held out"}
    return Document("Viewpoints", facts, chosen.notes, sections)


@rc_context(STYLE)
def camera_plot(
    cameras: Mapping[str, Camera], held_out: Collection[str], chosen: pd.DataFrame
) -> Plot:
    names = pd.Index(cameras)
    positions, directions = _in_own_axes(list(cameras.values()))
    is_held, is_chosen = names.isin(list(held_out)), names.isin(chosen["name"])
    groups = [
        ("training", ~is_held & ~is_chosen, GREY, "o", 8),
        ("held out", is_held & ~is_chosen, GREY, "^", 18),
        ("representative", ~is_held & is_chosen, COLOURS[0], "o", 36),
        ("challenging", is_held & is_chosen, COLOURS[5], "^", 44),
    ]
    arrows = directions * 0.08 * (np.ptp(positions, axis=0).max() or 1)
    figure = Figure(figsize=(9.2, 4.6), layout="constrained")
    panels = figure.subplots(ncols=2)
    for axes, shown, title in zip(panels, ([0, 1], [0, 2]), ("Plan", "Side"), strict=True):
        for label, keep, colour, marker, size in (group for group in groups if group[1].any()):
            starts, ends = positions[keep][:, shown], (positions + arrows)[keep][:, shown]
            # Gaps make one line of all the directions, however many cameras there are.
            lines = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
            axes.plot(*lines.T, color=colour, lw=0.4 if colour == GREY else 1)
            axes.scatter(*starts.T, size, colour, marker=marker, lw=0, label=label, zorder=3)
        for number, index in enumerate(names.get_indexer(chosen["name"]), 1):
            place = tuple(positions[index, shown])
            axes.annotate(str(number), place, (4, 4), textcoords="offset points", fontsize=8)
        axes.set_title(title)
        axes.set_aspect("equal", adjustable="datalim")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    caption = "Along the rig's own principal axes. Lines show where the cameras look."
    return Plot("Cameras", figure, caption)


def _in_own_axes(cameras: list[Camera]) -> tuple[np.ndarray, np.ndarray]:
    positions = np.array([camera.position for camera in cameras])
    positions -= positions.mean(axis=0)
    axes = np.linalg.eigh(positions.T @ positions)[1][:, ::-1]
    if sum(camera.rotation[:, 1] @ axes[:, 2] for camera in cameras) > 0:
        axes[:, 2] *= -1
    axes[:, 1] = np.cross(axes[:, 2], axes[:, 0])
    return positions @ axes, np.array([camera.direction for camera in cameras]) @ axes
