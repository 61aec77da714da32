"""Which rows of a table are views of one compressed model, and which models form one curve."""

from dataclasses import replace
from itertools import combinations

import pandas as pd

from gsiqa.analysis.scores.headers import SETTINGS
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.methods import CURVE_POINTS
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import spelling_key
from gsiqa.io.tables.typeset import counted

MODEL = ["scene", "method", "size", *SETTINGS, "iteration"]
"""Rows that agree in these are views of one model."""


def with_distinct_scenes(table: ScoreTable) -> ScoreTable:
    """Two data sets can each have a scene called `room`."""
    rows = table.rows
    named = rows["dataset"].where(rows["dataset"] != "")
    shared = named.groupby(rows["scene"]).transform("nunique") > 1
    scenes = rows["scene"].mask(shared, rows["scene"] + " (" + named.fillna("other") + ")")
    return replace(table, rows=rows.assign(scene=scenes))


def at_last_iteration(table: ScoreTable) -> ScoreTable:
    """A run that was saved on its way counts as it ended."""
    rows = table.rows
    if (rows["iteration"] == "").all():
        told = rows["id"].str.extract(r"(?:^|[/\\])(?:ours|iteration)_(\d+)(?:[/\\]|$)")[0]
        rows = rows.assign(iteration=told.fillna(""))
        table = replace(table, rows=rows)
    if rows["iteration"].nunique() == 1:
        return table
    steps = pd.to_numeric(rows["iteration"], errors="coerce")
    run = [rows[name] for name in ("dataset", "scene", "method", *SETTINGS)]
    last = steps.groupby(run).transform("max")
    sizes = rows["size"].groupby([*run, rows["iteration"]]).transform("nunique")
    several = rows["iteration"].groupby(run).transform("nunique") > 1
    # More models before than at the end are other runs, or runs that have not finished.
    at_end = sizes.where(steps == last).groupby(run).transform("max")
    if (unclear := several & (steps.isna() | (sizes > at_end))).any():
        row = rows[unclear].iloc[0]
        raise GsiqaError(
            f"{row.name}: {row['method']} has several iterations in {row['scene']}, and it is "
            "unclear which models are of one run. Choose with --only iteration=N, or tell the "
            "runs apart by a level column."
        )
    if not (earlier := steps < last).any():
        return table
    left_out = counted(int(earlier.sum()), "row")
    return table.where(~earlier).noting(
        f"Each run counts at its last iteration, which leaves out {left_out}. "
        "--only iteration=N chooses another."
    )


def require_distinct_methods(rows: pd.DataFrame) -> None:
    """Names that look alike are two methods if each has its own curve, or its own single model."""
    for a, b in combinations(sorted(rows["method"].unique()), 2):
        if spelling_key(a) != spelling_key(b):
            continue
        own = rows[rows["method"].isin([a, b])]
        points = own.groupby(["scene", "method"])["size"].nunique().unstack().dropna()
        if len(points) and not (
            (points >= CURVE_POINTS).all(axis=1).any() or (points == 1).all(axis=None)
        ):
            raise GsiqaError(
                f"{a!r} and {b!r} may be one method or two, since they do not each have a curve in "
                f"{points.index[0]}. Spell them alike, or give one another name."
            )
