"""The votes of one table as numbers, without practice and summaries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.frames import TableSource
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.numbers import numbers_with_gaps
from gsiqa.io.tables.read import TextTable, read_table
from gsiqa.io.tables.roles import Roles
from gsiqa.study.votes.headers import ROLES
from gsiqa.study.votes.layouts import VoteCells, vote_cells
from gsiqa.study.votes.summaries import summaries

FORMAT_VERSION = 1
"""Of the files of `gsiqa rate`. Each row carries it, so that it survives their being joined."""
SCRIPT = "script"
"""The `cast_by` of a vote from an automated browser."""
MAX_VOTES, LARGEST_VOTE = 5_000_000, 1e9

type SameName = Literal["refuse", "average", "separate"]
"""What to do when one name rates one stimulus in two files."""


@dataclass(frozen=True)
class VoteReading:
    columns: Sequence[tuple[str, str]] = ()
    raters: re.Pattern[str] | None = None
    scale: Sequence[float] | None = None
    sheet: str | None = None
    same_name: SameName = "refuse"


def check_version(table: TextTable) -> None:
    if versions := set(table.cells.get("format_version", ())) - {"", "1", "1.0"}:
        raise GsiqaError(
            f"{table.path} holds votes of format version {min(versions)}, and this gsiqa reads "
            f"version {FORMAT_VERSION}."
        )


def read_one_table(source: TableSource, reading: VoteReading) -> tuple[VoteCells, list[str]]:
    """The votes, with what `gsiqa rate` records of each, and notes on what was decided."""
    roles = Roles(ROLES, dict(reading.columns), "--column ")
    table = read_table(source, roles.known_headers(), reading.sheet, "--sheet ")
    check_version(table)
    table.require_rows()
    headers, cells = roles.match(table), table.cells
    if "practice" in headers:
        cells = cells[~_says(cells[headers["practice"]], "yes", "true", "1")]
    found = vote_cells(TextTable(table.path, cells), roles, reading.raters)
    votes = found.votes[found.votes["vote"] != ""]
    if len(votes) > MAX_VOTES:
        raise GsiqaError(f"{table.path} has {len(votes):,} votes; the limit is {MAX_VOTES:,}.")
    if reading.raters:
        chosen = filter(reading.raters.fullmatch, votes["rater"].cat.categories)
        votes = votes[votes["rater"].isin(list(chosen))]

    texts = votes["vote"].cat.remove_unused_categories().cat
    values, faults = numbers_with_gaps(pd.Series(texts.categories, dtype=str))
    faults |= dict.fromkeys(values.index[values.abs() > LARGEST_VOTE], "no scale goes that far")
    votes = votes.assign(vote=values.to_numpy()[texts.codes], text=texts.codes)
    names = pd.Series(pd.Categorical(found.stimuli["id"]).take(votes["stimulus"]), votes.index)
    totals: set[str] = set()
    # In what `gsiqa rate` wrote, every name is a rater's or a stimulus's.
    if not (ours := "format_version" in cells and (cells["format_version"] != "").all()):
        people = summaries(votes["rater"], votes["stimulus"], votes["vote"], alone=True)
        votes = votes[~votes["rater"].isin(people)] if people else votes
        names = names.loc[votes.index] if people else names
        things = summaries(names, votes["rater"], votes["vote"], found.across == "stimulus")
        totals = people | things
        if things:
            votes, names = votes[~names.isin(things)], names[~names.isin(things)]
            found = replace(found, stimuli=found.stimuli[~found.stimuli["id"].isin(things)])
    _require_readable(table, votes, names, faults)

    votes = votes.drop(columns="text").dropna()
    if "cast_by" in headers:
        votes["scripted"] = votes["row"].map(_says(cells[headers["cast_by"]], SCRIPT))
    if ours and {"fits", "time"} <= set(cells):
        votes["cropped"] = votes["row"].map(_says(cells["fits"], "no", "false"))
        votes["time"] = votes["row"].map(cells["time"])
    return replace(found, votes=votes), _notes(table.path.name, found, totals)


def _says(cells: pd.Series, *answers: str) -> pd.Series:
    return cells.isin([cell for cell in cells.unique() if simplified(cell) in answers])


def _require_readable(
    table: TextTable, votes: pd.DataFrame, names: pd.Series, faults: dict[int, str]
) -> None:
    nameless = ((names == "") | (votes["rater"] == "")) & votes["vote"].notna()
    wrong = votes.assign(id=names)[nameless | votes["text"].isin(list(faults))]
    if len(wrong):
        causes = [
            f"row {v.row}, {v.rater or v.id}: "
            + faults.get(v.text, "no id" if v.rater else "no rater")
            for v in wrong.sort_values("row").itertuples()
        ]
        raise GsiqaError(listing(f"{table.path}: votes that cannot be read", causes))


def _notes(file: str, found: VoteCells, totals: set[str]) -> list[str]:
    notes = []
    if found.across:
        title = "Raters" if found.across == "rater" else "Stimuli"
        notes.append(f"{title} in {file}: {_span([c for c in found.columns if c not in totals])}.")
    if found.unused:
        notes.append(f"Numbers not read as votes: {_span(found.unused)}.")
    if totals:
        notes.append(f"{file}: left out as statistics: {', '.join(sorted(totals))}.")
    return notes


def _span(names: Sequence[str]) -> str:
    """All the names, unless they are only numbered."""
    if len(names) > 3 and (len(names) > 60 or len({re.sub(r"\d", "", n) for n in names}) == 1):
        return f"{names[0]} to {names[-1]}"
    return ", ".join(names)
