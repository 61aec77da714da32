"""What people leave in a table of scores: gaps, totals, footnotes, and the long form."""

from collections.abc import Mapping

import pandas as pd

from gsiqa.analysis.scores.table import all_named
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.numbers import GAPS_IN_SCORES, numbers_with_gaps
from gsiqa.io.tables.read import Table
from gsiqa.io.tables.summaries import names_a_summary


def numbers(table: Table, header: str, may_be_thousands: bool = False) -> pd.Series:
    values, problems = numbers_with_gaps(table.cells[header], GAPS_IN_SCORES, may_be_thousands)
    if problems:
        title = f"{table.path}, column {header}: cells that cannot be read"
        raise GsiqaError(listing(title, [f"row {r}: {why}" for r, why in sorted(problems.items())]))
    return values


def without_asides(table: Table, headers: Mapping[str, str]) -> tuple[Table, list[str]]:
    """A row of means, or a footnote, would otherwise count as one more scene."""
    cells = table.cells
    names = cells[[headers[role] for role in ("scene", "id") if role in headers]]
    found = {name for name in set(names.to_numpy().flat) if names_a_summary(name)}
    aside = names.isin(found).any(axis=1) & names.isin({"", *found}).all(axis=1)
    if cells.shape[1] > 2:
        rest = cells[cells.iloc[:, 1] == ""]
        aside[rest.index[(rest.iloc[:, 1:] == "").all(axis=1)]] = True
    if aside.all() or not aside.any():
        return table, []
    listed = ", ".join(map(str, cells.index[aside][:12])) + " and more" * int(aside.sum() > 12)
    note = f"{table.path.name}: left out as totals, means or lone cells: row {listed}."
    return Table(table.path, cells[~aside]), [note]


def widened(table: Table, headers: Mapping[str, str]) -> Table:
    """Rows of `id, model, score`, as `gsiqa summarize` writes them, get a column to a model."""
    cells = table.cells
    who, what = (
        next((header for name in names for header in all_named(name, cells)), None)
        for names in (("scorer", "metric", "model"), ("score", "value"))
    )
    keys = [headers[role] for role in ("id", "scene", "method", "view") if role in headers]
    if who is None or what is None or "id" not in headers or not cells.duplicated(keys).any():
        return table
    if len(again := cells[cells.duplicated([*keys, who])]):
        raise GsiqaError(
            f"{table.path}, row {again.index[0]}: {again[who].iloc[0]} has already scored "
            f"{again[headers['id']].iloc[0]}. Give each run its own name in the {who} column."
        )
    numbers(table, what)
    wide = cells.pivot(index=keys, columns=who, values=what).fillna("")
    shared = cells.drop_duplicates(keys).drop(columns=[who, what, *wide], errors="ignore")
    return Table(table.path, shared.join(wide, on=keys))
