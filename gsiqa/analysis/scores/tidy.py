"""What people leave in a table of scores: gaps, totals, footnotes, and the long form."""

import re
from collections.abc import Mapping

import pandas as pd

from gsiqa.analysis.scores.directions import DIRECTIONS
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.names import all_named
from gsiqa.io.tables.numbers import GAPS_IN_SCORES, numbers_with_gaps
from gsiqa.io.tables.read import TextTable
from gsiqa.io.tables.summaries import summaries_among
from gsiqa.manifest import FURTHER

_OF_A_FILE = re.compile(r"[/\\]|\d{3}|\.(png|jpg|mp4)$")
"""Spares the ids of a long table the slower test for a summary."""


def numbers(table: TextTable, header: str, may_be_thousands: bool = False) -> pd.Series:
    cells = table.cells
    values, problems = numbers_with_gaps(cells[header], GAPS_IN_SCORES, may_be_thousands, cells)
    if problems:
        title = f"{table.path}, column {header}: cells that cannot be read"
        raise GsiqaError(listing(title, [f"row {r}: {why}" for r, why in sorted(problems.items())]))
    return values


def iterations(cells: pd.Series) -> pd.Series:
    """'7000' for '7,000', '7k', '7000.0' and 'ours_7000'."""

    def plain(cell: str) -> str:
        found = re.fullmatch(r"\D*(\d+(?:[.,_'\s]\d{3})*)(?:\.0)? ?([kK]?)", cell)
        return str(int(re.sub(r"\D", "", found[1]) + "000" * len(found[2]))) if found else cell

    return cells.map({cell: plain(cell) for cell in cells.unique()}).astype(str)


def without_asides(table: TextTable, headers: Mapping[str, str]) -> tuple[TextTable, list[str]]:
    """A row of means, or a footnote, would otherwise count as one more scene."""
    cells = table.cells
    names = cells[[headers[role] for role in ("scene", "id") if role in headers]]
    distinct = set(names.to_numpy().flat)
    found = summaries_among(n for n in distinct if len(n) > 1 and not _OF_A_FILE.search(n))
    aside = names.isin(found).any(axis=1) & names.isin({"", *found}).all(axis=1)
    if {"method", "scene"} <= headers.keys():
        methods = cells[headers["method"]][cells[headers["scene"]] == ""]
        aside[methods.index[methods.isin(summaries_among(methods.unique()))]] = True
    if cells.shape[1] > 2:
        rest = cells[cells.iloc[:, 1] == ""]
        aside[rest.index[(rest.iloc[:, 1:] == "").all(axis=1)]] = True
    if aside.all() or not aside.any():
        return table, []
    listed = ", ".join(map(str, cells.index[aside][:12])) + " and more" * int(aside.sum() > 12)
    note = f"{table.path.name}: left out as totals, means or lone cells: row {listed}."
    return TextTable(table.path, cells[~aside]), [note]


def widened(table: TextTable, headers: Mapping[str, str]) -> TextTable:
    """Rows of `id, model, score`, as `gsiqa summarize` writes them, get a column to a model."""
    cells = table.cells
    who, what = (
        next((header for name in names for header in all_named(name, cells)), None)
        for names in (("scorer", "metric", "model"), ("score", "value"))
    )
    roles = ("id", "scene", "method", "view", "dataset", "iteration")
    keys = [headers[role] for role in roles if role in headers]
    if who is None or what is None or "id" not in headers:
        return table
    if not cells.duplicated(keys).any() and DIRECTIONS not in cells:
        return table
    if len(again := cells[cells.duplicated([*keys, who])]):
        raise GsiqaError(
            f"{table.path}, row {again.index[0]}: {again[who].iloc[0]} has already scored "
            f"{again[headers['id']].iloc[0]}. Give each run its own name in the {who} column."
        )
    numbers(table, what)
    wide = cells.pivot(index=keys, columns=who, values=what)
    if "mos" in headers:
        wide = wide.join(_labels(table, keys, headers["mos"]))
    shared = cells.drop_duplicates(keys).drop(columns=[who, what, *wide], errors="ignore")
    if DIRECTIONS in cells:
        shared[DIRECTIONS] = "; ".join(filter(None, cells[DIRECTIONS].unique()))
    return TextTable(table.path, shared.join(wide, on=keys).fillna(""))


def _labels(table: TextTable, keys: list[str], label: str) -> pd.DataFrame:
    """A column for each `target`. One stimulus has one label for each."""
    rows = table.cells[keys].assign(label=table.cells[label], target=label)
    if label == "mos" and "target" in table.cells:
        further = table.cells["target"].str.startswith(FURTHER)
        rows["target"] = table.cells["target"].where(further, label)
    rows = (
        rows.assign(value=numbers(table, label))
        .dropna()
        .drop_duplicates([*keys, "target", "value"])
    )
    if len(again := rows[rows.duplicated([*keys, "target"])]):
        raise GsiqaError(
            f"{table.path}, row {again.index[0]}: an earlier row gives {again[keys[0]].iloc[0]} "
            f"another {label}. Keep the models of one label together, in a table of their own."
        )
    return rows.pivot(index=keys, columns="target", values="label")
