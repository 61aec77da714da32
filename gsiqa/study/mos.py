"""From votes to a label table: read, screen, average, and add what is known of each stimulus."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.run_files import protect
from gsiqa.manifest import COMPUTED
from gsiqa.study import TABLE
from gsiqa.study.labels import described_by, rated_references
from gsiqa.study.votes.read import VoteReading, VoteSource, read_votes, vote_files
from gsiqa.study.votes.scores import difference_scores, opinion_scores, standardised
from gsiqa.study.votes.screening import Screening, screen
lazy from gsiqa.datasets.stimuli import StimulusTable

LEAST_RATERS = 15
"""What BT.500 asks of a formal test."""

type ScreenOn = Literal["votes", "z"]


@dataclass(frozen=True)
class Opinions:
    scores: pd.DataFrame
    """`mos, std, ci95, n, z`, and `dmos, dmos_std` where references were rated, by id."""
    described: pd.DataFrame
    """The stimuli's other columns, in the same order."""
    root: Path | None
    """Where their paths start, if they come from a table of stimuli."""
    accepted: pd.DataFrame
    """The votes that the scores are made of."""
    rejected: pd.DataFrame
    """For each rater whom screening rejects: `votes`, and the outliers `high` and `low`."""
    scripted: bool
    notes: list[str]

    def labels(self, folder: Path = Path()) -> pd.DataFrame:
        """The label table, with paths that start from `folder`."""
        labels = self.scores.join(self.described).rename_axis("id").reset_index()
        if self.root:
            root, start = self.root.resolve(), folder.resolve()
            for column in {"path", "reference"} & set(labels):
                labels[column] = [name and _from(start, root, name) for name in labels[column]]
        return labels.assign(label_source=COMPUTED) if self.scripted else labels


def opinions(
    votes: Sequence[VoteSource],
    reading: VoteReading,
    table: Path | pd.DataFrame | None = None,
    root: str | None = None,
    screening: Screening = "bt500",
    screen_on: ScreenOn = "votes",
    references: re.Pattern[str] | None = None,
) -> Opinions:
    table = _beside(votes[0]) if table is None else table
    if root and table is None:
        raise GsiqaError("--root says where the paths of --table start, and there is no table.")
    found = read_votes(votes, reading)
    raters = screen(standardised(found.cast) if screen_on == "z" else found.cast, screening)
    rejected = raters[raters["rejected"]].drop(columns="rejected")
    accepted = found.cast[~found.cast["rater"].isin(rejected.index)]
    if accepted.empty:
        raise GsiqaError("Screening rejects every rater. --screening none keeps them.")

    scores, notes = opinion_scores(accepted), list(found.notes)
    if len(anchors := rated_references(found, references)):
        scores = scores.join(difference_scores(accepted, anchors))
    else:
        notes.append("There is no DMOS, since no stimulus has a reference that was rated too.")
    rows, stimuli = found.stimuli, None
    if table is not None:
        rows = described_by(stimuli := StimulusTable.read(table, root), found)
        notes.append(f"The other columns are those of {stimuli.table.path}.")
        if strays := sorted(set(scores.index) - set(rows.index) - set(anchors)):
            notes.append(f"{len(strays):,} rated stimuli are not in it, such as {strays[0]}.")
    rated = rows.index.isin(scores.index)
    if not rated.all():
        notes.append(f"{(~rated).sum():,} stimuli have no accepted vote, and are left out.")
    rows = rows[rated].drop(columns=list(scores), errors="ignore")
    scores = scores.loc[rows.index]
    if (few := scores["n"] < LEAST_RATERS).any():
        notes.append(f"{few.sum():,} stimuli have fewer than BT.500's {LEAST_RATERS} raters.")
    start = stimuli.root if stimuli else None
    return Opinions(scores, rows, start, accepted, rejected, found.scripted, notes)


def protect_votes(votes: Sequence[Path], table: Path | None, outputs: Sequence[Path]) -> None:
    """Refuse outputs that would replace an input, or be taken for votes."""
    files = [file for path in votes for file in vote_files(path)]
    protect([*files, *filter(None, [table or _beside(votes[0])])], outputs)
    folders = list(filter(Path.is_dir, votes))
    for out in outputs:
        if out.parent.is_dir() and any(map(out.parent.samefile, folders)):
            raise GsiqaError(f"--out {out} is among the votes. Write it into another folder.")


def _beside(votes: VoteSource) -> Path | None:
    """The study's table, if these are its folder of votes."""
    if isinstance(votes, Path) and votes.is_dir():
        table = Path(os.path.normpath(votes / ".." / TABLE))
        return table if table.is_file() else None
    return None


def _from(folder: Path, root: Path, name: str) -> str:
    path = root / name.replace("\\", "/")
    # Windows has no relative path between drives.
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()
