"""`gsiqa mos`."""

import re
from pathlib import Path

from gsiqa.io.tables.typeset import counted, write_table
from gsiqa.io.tables.write import as_text
from gsiqa.study.mos import ScreenOn, opinions, protect_votes
from gsiqa.study.votes.one_table import SameName, VoteReading
from gsiqa.study.votes.reliability import SPLITS, split_half_reliability
from gsiqa.study.votes.screening import Screening

MOST_SHOWN = 20


def run(
    votes: list[Path],
    table: Path | None,
    root: str | None,
    screening: Screening,
    screen_on: ScreenOn,
    references: re.Pattern[str] | None,
    raters: re.Pattern[str] | None,
    scale: list[float] | None,
    same_name: SameName,
    columns: list[tuple[str, str]],
    sheet: str | None,
    seed: int,
    out: list[Path],
) -> None:
    protect_votes(votes, table, out)
    reading = VoteReading(columns, raters, scale, sheet, same_name)
    found = opinions(votes, reading, table, root, screening, screen_on, references)
    for path in out:
        write_table(path, found.labels(path.parent))

    shown = found.scores.head(MOST_SHOWN) if out else found.scores
    print(as_text(shown.reset_index()))
    if len(shown) < len(found.scores):
        print(f"and {len(found.scores) - len(shown):,} more")
    accepted, rejected = found.accepted, found.rejected
    kind = "scripted vote" if found.scripted else "vote"
    cast = counted(len(accepted) + rejected["votes"].sum(), kind)
    print(f"\n{cast} by {counted(accepted['rater'].nunique() + len(rejected), 'rater')}.")
    if screening != "none":
        print(f"Rejected raters: {', '.join(rejected.index) or 'none'}")
    if len(rejected):
        print(as_text(rejected.reset_index()))
    if len(reliability := split_half_reliability(accepted, seed)):
        print(f"\nAgreement between halves of the raters, over {SPLITS} random splits:")
        print(as_text(reliability), end="\n\n")
    else:
        print("Note: Too few raters share stimuli to measure their agreement.")
    print(*(f"Note: {note}" for note in found.notes), sep="\n")
