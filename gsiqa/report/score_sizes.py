"""Size against quality, for files or for methods."""

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from gsiqa.report.document import Plot
from gsiqa.report.style import COLOURS, GREY, STYLE, short
from gsiqa.scoring.gate import WORST
from gsiqa.scoring.score_table import Scoring
from gsiqa.scoring.splat_rows import megabytes

MOST_LABELS = 16


def sized_files(found: Scoring) -> pd.DataFrame:
    """The rows whose sizes can be compared: splats, or versions of one picture or video."""
    table, stimuli = found.table, found.rows.stimuli
    if found.splats:
        return table
    one_reference = len({stimulus.reference for stimulus in stimuli}) == 1 and stimuli[0].reference
    if not one_reference or not all(stimulus.path.is_file() for stimulus in stimuli):
        return table[:0]
    return table.assign(size_mb=pd.Series([megabytes(stimulus.path) for stimulus in stimuli]))


@rc_context(STYLE)
def size_plot(found: Scoring, rows: pd.DataFrame) -> list[Plot]:
    lead, gate = found.lead, found.request.gate
    if rows.empty or "size_mb" not in rows:
        return []
    rows = rows[(rows["size_mb"] > 0) & rows[lead].notna()].sort_values("size_mb")
    if len(rows) < 2:
        return []
    figure = Figure(figsize=(8.4, 3.8), layout="constrained")
    axes, sizes = figure.subplots(), rows["size_mb"]
    passed = rows["passed"] if gate and "passed" in rows else pd.Series(True, rows.index)
    colours = list(passed.map({True: COLOURS[0], False: COLOURS[5]}))
    axes.scatter(sizes, rows[lead], 36, colours, zorder=3)
    caption = ""
    if found.splats and lead + WORST in rows and (worst := rows[lead + WORST]).notna().any():
        axes.vlines(sizes, worst, rows[lead], colours, lw=1)
        axes.scatter(sizes, worst, 40, colours, marker="_")
        caption = "A dot is a file's mean, and its line ends at its worst view."
    caption += " Orange files do not pass." * (not passed.all())
    for name, bound in (*gate.minimum.items(), *gate.maximum.items()):
        if line := {lead: axes.axhline, lead + WORST: axes.axhline, "size_mb": axes.axvline}.get(
            name
        ):
            line(
                bound,
                color=GREY,
                lw=1,
                ls=":" if name == lead + WORST else "--",
                label=f"bound on {name}",
            )
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper right", ncols=3, frameon=False)
    if sizes.max() > 8 * sizes.min():
        axes.set_xscale("log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
        axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.12)
    way = "higher" if found.scorers[lead].info.higher_is_better else "lower"
    axes.set(xlabel="size in MB", ylabel=f"{lead} ({way} is better)")
    if len(rows) <= MOST_LABELS:
        _label(figure, list(zip(rows["id"], sizes, rows[lead], strict=True)))
    return [Plot("Size against quality", figure, caption.strip())]


def _label(figure: Figure, points: list[tuple[str, float, float]]) -> None:
    """Each beside its dot, on the first side where it covers no other."""
    figure.draw_without_rendering()
    axes, taken = figure.axes[0], list[Bbox]()
    for name, x, y in points:
        label = axes.annotate(short(str(name)), (x, y), (0, 0), textcoords="offset points", size=8)
        for across, up in ((6, 3), (-6, 3), (6, -10), (-6, -10), (6, 14), (-6, 14), (6, -21)):
            label.set(position=(across, up), ha="left" if across > 0 else "right", in_layout=False)
            box = label.get_window_extent()
            if figure.bbox.x1 > box.x1 and not box.count_overlaps(taken):
                break
        taken.append(box)
