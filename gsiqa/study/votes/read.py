"""Raw votes from anyone's tables, or from the folder that `gsiqa rate` fills."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import TABLE_SUFFIXES
from gsiqa.io.tables.frames import IN_MEMORY
from gsiqa.io.tables.typeset import counted
from gsiqa.study.votes.checks import check_scale, one_vote_each
from gsiqa.study.votes.identity import identify_raters, identify_stimuli
from gsiqa.study.votes.one_table import VoteReading, read_one_table

type VoteSource = Path | pd.DataFrame


@dataclass(frozen=True)
class Votes:
    cast: pd.DataFrame
    """`id, rater, vote`, at most one for each rater and stimulus."""
    stimuli: pd.DataFrame
    """What the tables say of each stimulus, as text, indexed by id in their order."""
    file_names: pd.Series
    """Each id as the tables write it, which several may share."""
    scripted: bool
    notes: list[str]


def read_votes(sources: Sequence[VoteSource], reading: VoteReading) -> Votes:
    tables, notes = _tables(sources)
    votes, stimuli = _stacked(tables, reading, notes)
    if votes.empty:
        raise GsiqaError(f"{', '.join(tables)}: there are no votes, practice aside.")
    by_script = votes.get("scripted", pd.Series(False, votes.index)).eq(True)
    if by_script.any() and not by_script.all():
        scripts = ", ".join(sorted(votes["rater"][by_script].unique()))
        notes.append(f"Left out {counted(by_script.sum(), 'scripted vote')}, by: {scripts}.")
        votes = votes[~by_script]

    stimuli = identify_stimuli(stimuli, votes)
    places, ids = pd.factorize(stimuli["id"])
    places = pd.Series(places, stimuli.index).reindex(votes["stimulus"]).to_numpy()
    votes["id"] = pd.Categorical.from_codes(places, ids)
    votes["rater"] = identify_raters(votes)
    check_scale(votes, reading.scale)
    votes = one_vote_each(votes, reading.same_name, notes)
    if "cropped" in votes and (cropped := votes["cropped"].eq(True)).any():
        notes.append(
            f"{cropped.sum():,} of {len(votes):,} votes were cast on pairs that did not fit the "
            f"window, by: {', '.join(sorted(votes['rater'][cropped].unique()))}."
        )
    stimuli = stimuli.drop_duplicates("id").fillna("").set_index("id")
    file_names = stimuli.pop("file name")
    return Votes(votes[["id", "rater", "vote"]], stimuli, file_names, bool(by_script.all()), notes)


def vote_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := [file for file in _visible(path) if file.suffix.lower() == ".csv"]):
        raise GsiqaError(f"{path} holds no votes: it has no .csv file.")
    return files


def _visible(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if not file.name.startswith((".", "~$")))


def _tables(sources: Sequence[VoteSource]) -> tuple[dict[str, VoteSource], list[str]]:
    """Each table once, by its name in messages."""
    tables: dict[object, tuple[str, VoteSource]] = {}
    passed_over = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, pd.DataFrame):
            tables[number] = f"{IN_MEMORY}{f' {number}' * (len(sources) > 1)}", source
            continue
        tables |= {file.resolve(): (str(file), file) for file in vote_files(source)}
        passed_over += _visible(source) if source.is_dir() else []
    unread = [
        str(file)
        for file in passed_over
        if (file.is_dir() or file.suffix.lower() in TABLE_SUFFIXES) and file.resolve() not in tables
    ]
    note = f"Of a folder only the .csv files are read, and so not: {', '.join(unread)}."
    return dict(tables.values()), [note] if unread else []


def _stacked(
    tables: dict[str, VoteSource], reading: VoteReading, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All votes with their `file` and `roster`, and the stimuli that they count by."""
    votes, stimuli, start = [], [], 0
    rosters: dict[object, int] = {}
    for number, (name, source) in enumerate(tables.items()):
        found, said = read_one_table(source, reading)
        notes += [note for note in said if note not in notes]
        roster = -1
        if found.across or "time" in found.votes:
            roster = rosters.setdefault(name if found.across else Path(name).parent, number)
        places = found.votes["stimulus"] + start
        votes.append(found.votes.assign(stimulus=places, file=number, roster=roster))
        stimuli.append(found.stimuli.set_axis(found.stimuli.index + start))
        start += found.stimuli.index.to_numpy().max(initial=-1) + 1
    stacked = pd.concat(votes, ignore_index=True).astype({"rater": "category"})
    stacked["file"] = pd.Categorical.from_codes(stacked["file"], list(tables))
    return stacked, pd.concat(stimuli).query("id != ''")
