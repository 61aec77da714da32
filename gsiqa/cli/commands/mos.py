"""`gsiqa mos`."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError
from gsiqa.io.files import refuse_overwriting
from gsiqa.io.tables.typeset import counted, write_table
from gsiqa.io.tables.write import as_text
from gsiqa.manifest import COMPUTED
from gsiqa.study import TABLE
from gsiqa.study.labels import described_by, rated_references
from gsiqa.study.votes.halves import SPLITS, split_half_agreement
from gsiqa.study.votes.read import VoteReading, Votes, read_votes
from gsiqa.study.votes.scores import difference_scores, opinion_scores, standardised
from gsiqa.study.votes.screening import Screening, screen

MOST_SHOWN = 20
LEAST_RATERS = 15
"""What BT.500 asks of a formal test."""


def run(
    votes: list[Path],
    table: Path | None,
    root: str | None,
    screening: Screening,
    screen_on: str,
    references: re.Pattern[str] | None,
    seed: int,
    out: Path | None,
    **reading: Any,
) -> None:
    if table is None and votes[0].is_dir() and (votes[0] / ".." / TABLE).is_file():
        table = Path(os.path.normpath(votes[0] / ".." / TABLE))
        refuse_overwriting([table], filter(None, [out]))
    if out and out.resolve().parent in [path.resolve() for path in votes]:
        raise GsiqaError(f"--out {out} is among the votes, and would be read as votes next time.")
    found = read_votes(votes, VoteReading(**reading))
    raters = screen(standardised(found.cast) if screen_on == "z" else found.cast, screening)
    rejected = raters[raters["rejected"]].drop(columns="rejected")
    kept = found.cast[~found.cast["rater"].isin(rejected.index)]
    if kept.empty:
        raise GsiqaError("Screening rejects every rater. --screening none keeps them.")

    scores, notes = opinion_scores(kept), list(found.notes)
    anchors = rated_references(found.stimuli, references)
    if len(anchors):
        scores = scores.join(difference_scores(kept, anchors))
    else:
        notes.append("There is no DMOS, since no stimulus has a reference that was rated too.")
    labels = _labels(scores, found, anchors, table, root, out, notes)
    if out:
        write_table(out, labels)

    shown = labels[["id", *scores]]
    print(as_text(shown.head(MOST_SHOWN) if out else shown))
    if out and len(shown) > MOST_SHOWN:
        print(f"and {len(shown) - MOST_SHOWN:,} more")
    kind = "scripted vote" if found.scripted else "vote"
    print(
        f"\n{counted(len(found.cast), kind)} by {counted(found.cast['rater'].nunique(), 'rater')}."
    )
    if screening != "none":
        print(f"Rejected raters: {', '.join(rejected.index) or 'none'}")
    if len(rejected):
        print(as_text(rejected.reset_index()))
    if len(agreement := split_half_agreement(kept, seed)):
        print(f"\nAgreement between halves of the panel, over {SPLITS} random splits:")
        print(as_text(agreement), end="\n\n")
    else:
        notes.append("Too few raters share stimuli to measure their agreement.")
    if (few := labels["n"] < LEAST_RATERS).any():
        notes.append(f"{few.sum():,} stimuli have fewer than BT.500's {LEAST_RATERS} raters.")
    print(*(f"Note: {note}" for note in notes), sep="\n")


def _labels(
    scores: pd.DataFrame,
    found: Votes,
    anchors: pd.Series,
    table: Path | None,
    root: str | None,
    out: Path | None,
    notes: list[str],
) -> pd.DataFrame:
    rows = found.stimuli
    if table:
        folder = out.parent if out else Path()
        rows = described_by(StimulusTable.read(table, root), found.stimuli.index, folder)
        notes.append(f"The other columns are those of {table}.")
        if strays := sorted(set(scores.index) - set(rows.index) - set(anchors)):
            notes.append(f"{len(strays):,} rated stimuli are not in it, such as {strays[0]}.")
    rated = rows.index.isin(scores.index)
    if not rated.all():
        notes.append(f"{(~rated).sum():,} stimuli have no accepted vote, and are left out.")
    rows = rows[rated].drop(columns=list(scores), errors="ignore")
    labels = scores.loc[rows.index].join(rows).rename_axis("id").reset_index()
    return labels.assign(label_source=COMPUTED) if found.scripted else labels
