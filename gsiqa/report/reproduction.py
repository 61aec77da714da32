"""A paper's table with our figures beside the printed ones, under both splits."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from gsiqa.analysis.stats.agreement import Agreement
from gsiqa.analysis.stats.jackknife import MIN_SCENES
from gsiqa.datasets.splits import Split
from gsiqa.io.tables.typeset import UNDEFINED, Table, number
from gsiqa.manifest import Manifest
from gsiqa.report.document import Document, Plot, Section
from gsiqa.report.layouts import srcc_interval
from gsiqa.report.published import FIGURES, PrintedRow, PrintedTable
from gsiqa.report.style import COLOURS, STYLE

SPLITS = ("paper", "scene")


@dataclass(frozen=True)
class Outcome:
    printed: PrintedRow
    metrics: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """For each split whose runs have all finished."""
    reason: str = ""
    """Why not all have."""
    settings: str = ""


def long_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """A line for every row, subset and split, whether it ran or not."""
    lines = []
    for outcome in outcomes:
        for subset, triple in outcome.printed.triples.items():
            for split in SPLITS:
                found = outcome.metrics.get(split)
                ours = [] if found is None else found[found["subset"] == subset].to_dict("records")
                absent = outcome.reason if found is None else f"the data has no {subset} rows"
                line: dict[str, object] = {
                    "scorer": outcome.printed.scorer,
                    "subset": subset,
                    "split": split,
                }
                line |= {f"{name}_printed": v for name, v in zip(FIGURES, triple, strict=True)}
                line |= ours[0] if ours else asdict(Agreement(n=0))
                line |= {"not_run": "" if ours else absent, "settings": outcome.settings}
                lines.append(line | {"title": outcome.printed.title})
    return pd.DataFrame(lines)


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """SRCC on All."""
    paper, scene = _sides(table, "all")
    reasons = scene["not_run"].where(scene["not_run"] != "", paper["not_run"])
    columns = {
        "Scorer": paper["title"],
        "Printed": paper["srcc_printed"],
        "Paper split": paper["srcc"],
        "Paper, 95% interval": paper.apply(srcc_interval, axis=1),
        "Scene split": scene["srcc"],
        "Scene, 95% interval": scene.apply(srcc_interval, axis=1),
        "Scene − paper": scene["srcc"] - paper["srcc"],
        "Note": ("Not run: " + reasons).where(reasons != "", paper["settings"]),
    }
    return pd.DataFrame(columns)


def cautions(manifest: Manifest, notes: Sequence[str]) -> list[str]:
    other = "The printed figures are of the paper's own data, so ours cannot be compared with them."
    return [*notes, other] if manifest.computed_labels else list(notes)


def document(
    printed: PrintedTable,
    table: pd.DataFrame,
    manifest: Manifest,
    tested: Mapping[Split, pd.DataFrame],
    notes: Sequence[str],
) -> Document:
    facts = {"Data": f"{manifest.name}, {len(manifest):,} {manifest.kind}s"}
    notes = cautions(manifest, notes)
    for name, meaning in zip(SPLITS, ("also in training", "never in training"), strict=True):
        folds = [rows for split, rows in tested.items() if split.name == name]
        rows = pd.concat(folds)
        pooled = f", from {len(folds)} folds" if len(folds) > 1 else ""
        scenes = rows["scene"].nunique()
        facts[f"{name.title()} split"] = (
            f"{len(rows):,} test rows of {scenes} scenes, {meaning}{pooled}"
        )
        if scenes < MIN_SCENES:
            more = " --folds 5 tests every scene." * (name == "scene")
            notes.append(
                f"The {name} split's {scenes} test scenes are too few for intervals.{more}"
            )
    whole = table.groupby("scorer")["n"].min().gt(0)
    facts["Rows"] = f"{whole.sum()} of the paper's {len(whole)} ran in full"
    caption = (
        "For a trained model, scene − paper is what it loses on scenes that it has not seen. An "
        "untrained metric shows how much of that comes from the other test rows alone. Intervals "
        f"come from leaving out each scene in turn. {printed.caveat}"
    )
    sections: list[Section] = [
        Table("SRCC on all rows", summary(table), caption, shaded=["Printed"])
    ]
    if table["srcc"].notna().any():
        sections.append(_plot(table))
    sections += [_every_figure(printed, table, subset) for subset in printed.subsets]
    return Document(f"{printed.source}, on {manifest.name}", facts, notes, sections)


def _sides(table: pd.DataFrame, subset: str) -> list[pd.DataFrame]:
    lines = table[table["subset"] == subset]
    return [lines[lines["split"] == split].reset_index(drop=True) for split in SPLITS]


def _every_figure(printed: PrintedTable, table: pd.DataFrame, subset: str) -> Table:
    def shown(line: pd.Series, figure: str) -> str:
        low, high = (number(line[f"{figure}_{end}"], 2) for end in ("low", "high"))
        return number(line[figure], 3) + ("" if low == UNDEFINED else f" ({low}, {high})")

    sides = _sides(table, subset)
    columns = {("", "Scorer"): sides[0]["title"]}
    for figure in FIGURES:
        columns[figure.upper(), "printed"] = sides[0][f"{figure}_printed"]
        for split, side in zip(SPLITS, sides, strict=True):
            columns[figure.upper(), f"{split} split"] = side.apply(shown, axis=1, figure=figure)
    caption = " ".join(["In brackets: 95% intervals.", *dict.fromkeys(printed.row_notes.values())])
    theirs = [name for name in columns if name[1] == "printed"]
    return Table(f"Subset: {subset}", pd.DataFrame(columns), caption, shaded=theirs)


@rc_context(STYLE)
def _plot(table: pd.DataFrame) -> Plot:
    paper, scene = _sides(table, "all")
    ran = paper["srcc"].notna() | scene["srcc"].notna()
    figure = Figure(figsize=(8, 1.1 + 0.3 * ran.sum()), layout="constrained")
    axes, places = figure.subplots(), np.arange(ran.sum())
    axes.plot(paper["srcc_printed"][ran], places, "k|", markersize=12, label="printed")
    for name, side, colour, shift in zip(
        SPLITS, (paper, scene), COLOURS, (-0.15, 0.15), strict=False
    ):
        axes.hlines(places + shift, side["srcc_low"][ran], side["srcc_high"][ran], colour, lw=1.2)
        axes.plot(side["srcc"][ran], places + shift, "o", c=colour, ms=4, label=f"{name} split")
    axes.set_yticks(places, paper["title"][ran])
    axes.set(xlabel="SRCC on all rows", ylim=(len(places) - 0.4, -0.6))
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return Plot("Both splits", figure, "Lines are 95% intervals over scenes.")
