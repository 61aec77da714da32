"""What folders tell of each row, as columns, and in words for the user to check."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gsiqa.io.tables.typeset import counted
from gsiqa.scoring.renders.model_size import model_megabytes
from gsiqa.scoring.renders.pattern import GROUPS, PathPattern
from gsiqa.scoring.renders.run_names import run_names
from gsiqa.scoring.renders.sets import RenderSet

ORDER = (*GROUPS, "size_mb")
MOST_NAMED = 20


def told_columns(
    row_sets: Sequence[RenderSet], ids: Sequence[str], root: Path, pattern: PathPattern | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """For rows with these sets and ids, and a summary. A column that nothing fills is left out."""
    sets = list({each.name: each for each in row_sets}.values())
    names, layout = run_names(sets, root) if any(each.run for each in sets) else ({}, "")
    variants: dict[object, set[str]] = {}
    for each in sets:
        variants.setdefault((each.run, each.view), set()).add(each.variant)
    sizes = {each.name: model_megabytes(each) for each in sets}
    rows: list[dict[str, Any]] = [
        {
            **names.get(each.run or root / "?", {}),
            "iteration": each.iteration,
            "size_mb": sizes[each.name],
        }
        for each in row_sets
    ]
    if pattern:
        given = pattern.columns(ids, root.name, [bool(each.fault) for each in row_sets])
        # Half a guess could call one folder both the method and the scene.
        guessed = ("method", "scene", "dataset", "level", "seed")
        if not pattern.expression.groupindex.keys().isdisjoint(guessed):
            rows, layout = [row | dict.fromkeys(guessed) for row in rows], "--pattern"
        rows = [row | own for row, own in zip(rows, given, strict=True)]
    for row, each in zip(rows, row_sets, strict=True):
        if each.variant and (each.variant == "compress" or len(variants[each.run, each.view]) > 1):
            row["method"] = f"{row.get('method') or ''} ({each.variant})".strip()
    table = (
        pd.DataFrame(rows, columns=ORDER, dtype=object).replace("", None).dropna(axis=1, how="all")
    )
    kinds = {"iteration": "Int64", "size_mb": float}
    for name in table:
        values = pd.to_numeric(table[name]) if name in kinds else table[name].fillna("")
        table[name] = values.astype(kinds.get(name, str))
    return table, _summary(table, layout) if layout else {}


def _summary(table: pd.DataFrame, layout: str) -> dict[str, str]:
    facts = {"Layout": layout if layout == "--pattern" else f"{layout} (--pattern overrides it)"}
    titles = {
        "method": "Methods",
        "dataset": "Data sets",
        "scene": "Scenes",
        "level": "Levels",
        "iteration": "Iterations",
    }
    for column in (column for column in titles if column in table):
        values = [str(value) for value in table[column].dropna().unique() if value != ""]
        facts[titles[column]] = _listed(values)
    keys = [column for column in ("method", "dataset", "scene") if column in table]
    settings = [column for column in ("level", "seed") if column in table]
    runs = table.drop_duplicates(keys + settings) if keys else table[:0]
    if "size_mb" in table:
        facts["Sizes"] = f"found for {runs['size_mb'].count()} of {counted(len(runs), 'run')}"
    if {"method", "scene"} <= set(keys):
        runs = runs[(runs["method"] != "") & (runs["scene"] != "")]
        have = set(zip(runs["method"], runs["scene"], strict=True))
        every = ((m, s) for m in runs["method"].unique() for s in runs["scene"].unique())
        if lacking := [f"{m} on {s}" for m, s in every if (m, s) not in have]:
            facts["Missing"] = _listed(lacking)
        if "iteration" in table:
            ends = table.groupby(keys)["iteration"].max().dropna()
            early = ends[ends < ends.groupby("method").transform("max")]
            if short := [f"{key[0]} on {key[-1]} ({end})" for key, end in early.items()]:
                facts["End early"] = _listed(short)
    return facts


def _listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + f" and {more:,} more" * (more > 0)
