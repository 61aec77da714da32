"""One file of scores: its roles as text, and its scorers as numbers."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa import catalogue
from gsiqa.analysis.scores.cells import numbers, widened, without_asides
from gsiqa.analysis.scores.headers import ROLES, is_descriptive, known_direction
from gsiqa.analysis.scores.table import MAX_SCORERS, Reading, all_named
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.gaps import holds_numbers
from gsiqa.io.tables.numbers import parse_numbers
from gsiqa.io.tables.read import Table, read_table
from gsiqa.io.tables.roles import Roles

NUMBERS = ("mos", "size", "ci95")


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
    named = [*reading.scorers, *reading.also]
    known = [*roles_for(reading).known_headers(), *catalogue.METRICS, "lpips", *named]
    table = read_table(path, known, reading.sheet, "--sheet ")
    table.require_rows()

    chosen = {role: name for role, name in reading.columns.items() if all_named(name, table.cells)}
    headers = roles_for(Reading(columns=chosen)).match(table)
    if "dmos" in chosen or ("dmos" in headers and "mos" not in headers):
        headers["mos"] = headers["dmos"]
    else:
        headers.pop("dmos", None)
    table, notes = without_asides(table, headers)
    table = widened(table, headers)

    cells = table.cells
    others = [name for name in (*reading.by, *dict(reading.only)) if name not in ROLES]
    kept = headers | {name: header for name in others for header in all_named(name, cells)}
    rows = pd.DataFrame({role: cells[header] for role, header in kept.items()}, index=cells.index)
    for role in NUMBERS:
        # A fault in a column that the command does not use is no reason to refuse the table.
        if role in rows and (role in ("mos", *reading.needs) or role in chosen):
            rows[role] = numbers(table, headers[role], may_be_thousands=role == "size")
        elif role in rows:
            rows[role] = parse_numbers(rows[role])[0]

    scorers = [header for name in named for header in all_named(name, cells)]
    if not reading.scorers:
        free = [header for header in cells if header not in kept.values()]
        scorers = [header for header in free if _is_scorer(header, cells)] + scorers
    if len(set(scorers)) > MAX_SCORERS:
        raise GsiqaError(
            f"{path} has {len(set(scorers))} columns of scores; the limit is {MAX_SCORERS}. "
            "Choose among them with --scorer."
        )
    scores = pd.DataFrame({name: numbers(table, name) for name in scorers}, index=cells.index)
    return ScoreFile(table, headers, rows, scores, notes)


def _is_scorer(header: str, cells: pd.DataFrame) -> bool:
    if is_descriptive(header):
        return False
    declared = known_direction(header) is not None or f"{header}_error" in cells
    return declared or holds_numbers(cells[header])
