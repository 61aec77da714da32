"""One file of scores: its roles as text, and its scorers as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa import catalogue
from gsiqa.errors import GsiqaError, listing
from gsiqa.tables.numbers import parse_numbers
from gsiqa.tables.read import Table, read_table, simplified
from gsiqa.tables.roles import Roles
from gsiqa.verdicts.headers import ROLES, is_descriptive, known_direction
from gsiqa.verdicts.table import MAX_ROWS, MAX_SCORERS, Reading, all_named

NUMBERS = ("mos", "size", "ci95")
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—", "inf", "-inf"}
_SUMMARIES = {"total", "grandtotal", "sum", "average", "avg", "mean", "overall"}


@dataclass(frozen=True)
class ScoreFile:
    table: Table
    headers: dict[str, str]
    """For each role. `mos` is the label, whether MOS or DMOS."""
    rows: pd.DataFrame
    scores: pd.DataFrame
    notes: list[str]

    @property
    def unused(self) -> list[str]:
        used = {*self.headers.values(), *self.rows, *self.scores}
        return [header for header in self.table.cells if header not in used]


def roles_for(reading: Reading) -> Roles:
    return Roles(ROLES, reading.columns, "--column ")


def read_file(path: Path, reading: Reading) -> ScoreFile:
    """Only the columns that the file has: another file may bring the rest."""
    path = path / "predictions.csv" if path.is_dir() else path
    named = [*reading.scorers, *reading.also]
    known = [*roles_for(reading).known_headers(), *catalogue.METRICS, "lpips", *named]
    table = read_table(path, known, reading.sheet, "--sheet ")
    if table.cells.empty:
        raise GsiqaError(f"{path} has a header and no rows.")
    if len(table.cells) > MAX_ROWS:
        raise GsiqaError(f"{path} has {len(table.cells):,} rows; the limit is {MAX_ROWS:,}.")

    chosen = {role: name for role, name in reading.columns.items() if all_named(name, table.cells)}
    headers = roles_for(Reading(columns=chosen)).match(table)
    if "dmos" in chosen or ("dmos" in headers and "mos" not in headers):
        headers["mos"] = headers["dmos"]
    else:
        headers.pop("dmos", None)
    table, notes = _without_summaries(table, headers)
    table = _widened(table, headers)

    cells = table.cells
    others = [name for name in (*reading.by, *dict(reading.only)) if name not in ROLES]
    kept = headers | {name: header for name in others for header in all_named(name, cells)}
    rows = pd.DataFrame({role: cells[header] for role, header in kept.items()}, index=cells.index)
    for role in NUMBERS:
        # A fault in a column that the command does not use is no reason to refuse the table.
        if role in rows and (role in ("mos", *reading.needs) or role in chosen):
            rows[role] = _numbers(table, headers[role], may_be_thousands=role == "size")
        elif role in rows:
            rows[role] = _parsed(rows[role])[0]

    scorers = [header for name in named for header in all_named(name, cells)]
    if not reading.scorers:
        free = [header for header in cells if header not in kept.values()]
        scorers = [header for header in free if _is_scorer(header, cells)] + scorers
    if len(set(scorers)) > MAX_SCORERS:
        raise GsiqaError(
            f"{path} has {len(set(scorers))} columns of scores; the limit is {MAX_SCORERS}. "
            "Choose among them with --scorer."
        )
    scores = pd.DataFrame({name: _numbers(table, name) for name in scorers}, index=cells.index)
    return ScoreFile(table, headers, rows, scores, notes)


def _parsed(cells: pd.Series, may_be_thousands: bool = False) -> tuple[pd.Series, dict[int, str]]:
    missing = {cell for cell in set(cells.tolist()) if cell.casefold() in _MISSING}
    return parse_numbers(cells.mask(cells.isin(missing), ""), may_be_thousands)


def _numbers(table: Table, header: str, may_be_thousands: bool = False) -> pd.Series:
    values, problems = _parsed(table.cells[header], may_be_thousands)
    if problems:
        title = f"{table.path}, column {header}: cells that cannot be read"
        raise GsiqaError(listing(title, [f"row {r}: {why}" for r, why in sorted(problems.items())]))
    return values


def _is_scorer(header: str, cells: pd.DataFrame) -> bool:
    if is_descriptive(header):
        return False
    if known_direction(header) is not None or f"{header}_error" in cells:
        return True
    values, problems = _parsed(cells[header][cells[header] != ""].head(200))
    return values.count() > len(problems)


def _without_summaries(table: Table, headers: Mapping[str, str]) -> tuple[Table, list[str]]:
    """A spreadsheet's row of means would otherwise count as one more scene."""
    names = table.cells[[headers[role] for role in ("scene", "id") if role in headers]]
    found = {name for name in set(names.to_numpy().flat) if simplified(name) in _SUMMARIES}
    summary = names.isin(found).any(axis=1) & names.isin({"", *found}).all(axis=1)
    if summary.all() or not summary.any():
        return table, []
    numbers = ", ".join(map(str, names.index[summary][:12]))
    note = f"{table.path.name}: left out as totals or means: row {numbers}."
    return Table(table.path, table.cells[~summary]), [note]


def _widened(table: Table, headers: Mapping[str, str]) -> Table:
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
    _numbers(table, what)
    wide = cells.pivot(index=keys, columns=who, values=what).fillna("")
    shared = cells.drop_duplicates(keys).drop(columns=[who, what, *wide], errors="ignore")
    return Table(table.path, shared.join(wide, on=keys))
