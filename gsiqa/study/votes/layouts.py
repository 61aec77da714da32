"""Find the votes in a table: one to a row, a column for each rater, or a row for each rater."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.numbers import holds_numbers
from gsiqa.io.tables.read import TextTable
from gsiqa.io.tables.roles import Roles
from gsiqa.io.tables.summaries import names_a_summary
from gsiqa.study.votes.headers import DESCRIPTIONS, is_bookkeeping, rater_columns, traits
from gsiqa.study.votes.summaries import may_be_summary


@dataclass(frozen=True)
class VoteCells:
    votes: pd.DataFrame
    """`rater` and `vote` as categories of text, the table's `row`, and the `stimulus`'s place."""
    stimuli: pd.DataFrame
    """`id`, and what else the table says of each."""
    across: str | None = None
    """What the columns of votes stand for: "rater", "stimulus", or None if there is but one."""
    columns: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    """The other columns of numbers."""


def vote_cells(table: TextTable, roles: Roles, raters: re.Pattern[str] | None) -> VoteCells:
    headers, cells = roles.match(table), table.cells
    if "rater" in headers and "vote" in headers:
        if "id" not in headers:
            raise roles.lacking(table, "stimulus", "id")
        return _one_to_a_row(cells, headers)
    if raters and "id" in headers:
        headers = {r: h for r, h in headers.items() if r == "id" or not raters.fullmatch(h)}
    free = [header for header in cells if header not in headers.values()]
    files = [header for header in free if header.casefold().endswith(MEDIA_SUFFIXES)]
    by_rater = ("rater" in headers and "id" not in headers) or len(files) > len(free) / 2
    key = headers.get("rater", headers.get("id")) if by_rater else headers.get("id")
    if key is None:
        raise roles.lacking(table, "stimulus", "id")
    described = cells.rename(columns={headers[r]: r for r in DESCRIPTIONS if r in headers})
    _require_one_row_each(table, described[[key, *([] if by_rater else traits(described.columns))]])

    numeric = [header for header in free if holds_numbers(cells[header])]
    if by_rater:
        columns = files or [header for header in numeric if not is_bookkeeping(header)]
    elif raters:
        columns = list(filter(raters.fullmatch, free))
    else:
        # A level's "CL" may be initials, and "Observer" one rater's name.
        guessed = {role: header for role, header in headers.items() if role not in roles.chosen}
        doubtful = [h for r, h in guessed.items() if h != key and (len(h) == 2 or r == "rater")]
        columns = rater_columns(table, numeric, doubtful)
        if "vote" in headers and len(columns) < 2:
            raise roles.lacking(table, "rater", "rater")
    if all(map(names_a_summary, columns)):
        raise GsiqaError(
            f"{table.path} has no columns of votes among: {', '.join(cells)}. "
            "--raters takes a regular expression for their headers."
        )
    marks = cells[columns].to_numpy().T
    column, row = np.nonzero(marks != "")
    if by_rater:
        stimuli, stimulus = pd.DataFrame({"id": columns}), column
        rater = pd.Categorical(cells[key]).take(row)
    else:
        others = described.drop(columns=[key, *columns])
        kept = [h for h in others if not may_be_summary(h) and simplified(h) != "id"]
        stimuli, stimulus = others[kept].assign(id=cells[key]).reset_index(drop=True), row
        rater = pd.Categorical(columns).take(column)
    vote = pd.Categorical(marks[column, row])
    votes = pd.DataFrame(
        {"stimulus": stimulus, "rater": rater, "vote": vote, "row": cells.index[row]}
    )
    unused = tuple(sorted(set(numeric) - set(columns), key=numeric.index))
    unused += (headers["vote"],) if "vote" in headers else ()
    return VoteCells(votes, stimuli, "stimulus" if by_rater else "rater", tuple(columns), unused)


def _one_to_a_row(cells: pd.DataFrame, headers: dict[str, str]) -> VoteCells:
    kept = {headers[role]: role for role in ("id", *DESCRIPTIONS) if role in headers}
    kept |= {header: header for header in traits(cells.columns) if header not in headers.values()}
    described = cells[list(kept)].rename(columns=kept)
    stimulus = described.groupby(["id", *traits(described.columns)], sort=False).ngroup()
    votes = pd.DataFrame({role: cells[headers[role]] for role in ("rater", "vote")})
    votes = votes.astype("category").assign(stimulus=stimulus, row=cells.index)
    stimuli = described[~stimulus.duplicated()]
    return VoteCells(votes.reset_index(drop=True), stimuli.reset_index(drop=True))


def _require_one_row_each(table: TextTable, identities: pd.DataFrame) -> None:
    for row, name in identities.iloc[:, 0][identities.duplicated()].items():
        if name and not may_be_summary(name):
            raise GsiqaError(
                f"{table.path}, row {row}: {name} comes again. If each row is one vote, name the "
                "columns with --column rater=HEADER --column vote=HEADER."
            )
