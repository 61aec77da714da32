"""`gsiqa mos`."""

from pathlib import Path
from typing import Annotated, Literal

from gsiqa.cli.options import Out, Regex, Roles, Root, Scale, Seed, Sheet, TableIn
from gsiqa.cli.parser import Several, option
lazy from gsiqa.io.tables.markup import write_table
lazy from gsiqa.io.tables.typeset import counted
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.study.mos import opinions, protect_votes
lazy from gsiqa.study.votes.one_table import VoteReading
lazy from gsiqa.study.votes.reliability import SPLITS, split_half_reliability

MOST_SHOWN = 20


def run(
    votes: Several[Annotated[Path, option("VOTES")]],
    /,
    *,
    table: TableIn | None = None,
    screening: Literal["bt500", "sureal", "none"] = "bt500",
    screen_on: Literal["votes", "z"] = "votes",
    references: Regex | None = None,
    raters: Regex | None = None,
    same_name: Literal["refuse", "average", "separate"] = "refuse",
    scale: Scale = None,
    seed: Seed = 0,
    root: Root = None,
    column: Roles = (),
    sheet: Sheet = None,
    out: Out = (),
) -> None:
    """Screen raters, and turn votes into a label table.

    Args:
        votes: A table, or the folder of `gsiqa rate`.
        table: The rated table, whose columns are added.
        screening: With the sample deviation, or with the population's as in sureal.
        screen_on: The votes, or each rater's z-scores.
        references: Finds each scene's rated reference.
        raters: The raters' headers or names.
        same_name: If one name rates one stimulus in two files: as one person, or as two.
        scale: Refuse votes outside it.
        column: Such as id=Clip, rater=Who or vote=Mark.
    """
    protect_votes(votes, table, out)
    reading = VoteReading(column, raters, scale, sheet, same_name)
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
