"""Raw votes from anyone's tables, or from the folder that `gsiqa rate` fills."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.datasets.columns import one_spelling
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.gaps import names_a_summary, numbers_with_gaps
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.read import Table, read_table
from gsiqa.io.tables.roles import Roles
from gsiqa.study.votes.layouts import ROLES, cells_of_votes

FORMAT_VERSION = 1
"""Of the files of `gsiqa rate`. Each row carries it, so that it survives their being joined."""
SCRIPT = "script"
"""The `cast_by` of a vote from an automated browser."""
MAX_VOTES, LARGEST_VOTE = 5_000_000, 1e9


@dataclass(frozen=True)
class VoteReading:
    columns: Sequence[tuple[str, str]] = ()
    raters: re.Pattern[str] | None = None
    scale: Sequence[float] | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Votes:
    cast: pd.DataFrame
    """`id, rater, vote`, at most one for each rater and stimulus."""
    stimuli: pd.DataFrame
    """What the tables say of each stimulus, as text, indexed by id in their order."""
    scripted: bool
    notes: list[str]


def read_votes(paths: Sequence[Path], reading: VoteReading) -> Votes:
    files = [file for path in paths for file in _files(path)]
    unique = {file.resolve(): file for file in files}.values()
    parts = [_read_file(file, reading) for file in unique]
    cast = pd.concat([part.cast for part in parts], ignore_index=True)
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    if cast.empty:
        raise GsiqaError(f"{', '.join(map(str, paths))}: there are no votes, practice aside.")
    cast["rater"] = one_spelling("rater", cast["rater"])
    _check_scale(cast, reading.scale)
    if repeats := cast.duplicated(["id", "rater"]).sum():
        notes.append(
            f"{repeats:,} vote(s) repeat a rater's earlier one for a stimulus, and were averaged "
            "with it. If these are different people, give them different names."
        )
    cast = cast.groupby(["id", "rater"], sort=False, as_index=False)["vote"].mean()
    stimuli = pd.concat([part.stimuli for part in parts]).fillna("")
    stimuli = stimuli[~stimuli.index.duplicated()]
    return Votes(cast, stimuli, any(part.scripted for part in parts), notes)


def check_version(table: Table) -> None:
    versions = set(table.cells.get("format_version", ())) - {"", str(FORMAT_VERSION)}
    if versions:
        raise GsiqaError(
            f"{table.path} holds votes of format version {min(versions)}, and this gsiqa reads "
            f"version {FORMAT_VERSION}."
        )


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := sorted(f for f in path.glob("*.csv") if not f.name.startswith("."))):
        raise GsiqaError(f"{path} holds no votes: it has no .csv file.")
    return files


def _read_file(path: Path, reading: VoteReading) -> Votes:
    roles = Roles(ROLES, dict(reading.columns), "--column ")
    table = read_table(path, roles.known_headers(), reading.sheet, "--sheet ")
    check_version(table)
    table.require_rows()
    headers, cells = roles.match(table), table.cells
    if "practice" in headers:
        cells = cells[~cells[headers["practice"]].map(simplified).isin(["yes", "true", "1"])]
    votes, stimuli, notes = cells_of_votes(Table(path, cells), roles, headers, reading.raters)
    votes = votes[votes["vote"] != ""].reset_index(drop=True)
    if len(votes) > MAX_VOTES:
        raise GsiqaError(f"{path} has {len(votes):,} votes; the limit is {MAX_VOTES:,}.")

    totals = set(filter(names_a_summary, [*votes["id"].unique(), *votes["rater"].unique()]))
    if (is_total := votes["id"].isin(totals) | votes["rater"].isin(totals)).any():
        notes.append(f"{path.name}: left out as totals or means: {', '.join(sorted(totals))}.")
    votes = votes[~is_total]
    values, faults = numbers_with_gaps(votes["vote"])
    faults |= dict.fromkeys(votes.index[values.abs() > LARGEST_VOTE], "no scale goes that far")
    for role in ("id", "rater"):
        faults |= dict.fromkeys(votes.index[(votes[role] == "") & values.notna()], f"no {role}")
    if faults:
        rows = votes.loc[list(faults)].assign(why=faults.values()).sort_values("row")
        causes = [f"row {v.row}, {v.rater or v.id}: {v.why}" for v in rows.itertuples()]
        raise GsiqaError(listing(f"{path}: votes that cannot be read", causes))
    votes = votes.assign(id=_as_ids(votes["id"]), vote=values, file=str(path)).dropna()
    stimuli = stimuli.assign(id=_as_ids(stimuli["id"])).set_index("id")
    stimuli = stimuli[~stimuli.index.isin(["", *totals])]
    scripted = "cast_by" in headers and bool((cells[headers["cast_by"]] == SCRIPT).any())
    return Votes(votes, stimuli, scripted, notes)


def _as_ids(names: pd.Series) -> pd.Series:
    plain = {name: unicodedata.normalize("NFC", name).replace("\\", "/") for name in names.unique()}
    return names.map(plain).astype(str)


def _check_scale(cast: pd.DataFrame, scale: Sequence[float] | None) -> None:
    """With no scale given, catch a 55 for a 5, a 99 for a gap, or a column of something else."""
    if scale:
        low, high = sorted(scale)
        title = f"Votes outside the scale of {low:g} to {high:g}"
    else:
        usual = cast.groupby("rater")["vote"].agg(["min", "max", "count"]).median()
        span = usual["max"] - usual["min"]
        if usual["count"] < 3 or not span:
            return
        low, high = usual["min"] - 3 * span, usual["max"] + 3 * span
        title = (
            f"Most raters' votes are from {usual['min']:g} to {usual['max']:g}. If these are votes "
            "too, give --scale LOW HIGH"
        )
    if len(wrong := cast[~cast["vote"].between(low, high)]):
        causes = [f"{v.file}, row {v.row}, {v.rater}: {v.vote:g}" for v in wrong.itertuples()]
        raise GsiqaError(listing(title, causes))
