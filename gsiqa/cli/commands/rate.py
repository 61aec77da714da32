"""`gsiqa rate`."""

import shlex
from typing import Annotated

from gsiqa.cli.options import Background, Folder, Roles, Root, Seed, Sheet, TableIn
from gsiqa.cli.parser import Several, option
from gsiqa.cli.values import between
lazy from gsiqa.datasets.stimuli import StimulusTable
lazy from gsiqa.io.tables.typeset import counted
lazy from gsiqa.media.opener import Opener
lazy from gsiqa.study.rating.start import RatingDesign, rating_test

SCREENS = ((1920, 1080), (2560, 1440), (3840, 2160))


def run(
    table: TableIn,
    /,
    *,
    votes: Folder | None = None,
    practice: Annotated[int, between(int, 0, 100), option(rivals="practice")] = 5,
    practice_table: Annotated[TableIn | None, option(rivals="practice")] = None,
    hidden_references: bool = False,
    group_size: Annotated[int, between(int, 1, 10_000)] | None = None,
    groups: Several[Annotated[int, between(int, 1, 10**6)]] | None = None,
    background: Background = None,
    port: Annotated[int, between(int, 0, 65535)] = 8765,
    seed: Seed = 0,
    root: Root = None,
    column: Roles = (),
    sheet: Sheet = None,
) -> None:
    """Serve a rating test to a browser on this machine.

    Args:
        table: Stimuli and their references.
        votes: Default: votes, beside the table.
        practice: How many items to practise on.
        practice_table: Practise on these.
        hidden_references: Have each reference rated too, for DMOS.
        group_size: Default: half an hour's items.
        groups: Serve only these.
        port: 0 for any.
        column: Such as reference=Original.
    """
    stimuli, folder = (
        StimulusTable.read(table, root, column, sheet),
        votes or table.parent / "votes",
    )
    examples = StimulusTable.read(practice_table) if practice_table else practice
    design = RatingDesign(examples, hidden_references, group_size, groups, seed)
    with rating_test(stimuli, design, folder, Opener(background=background), port) as test:
        items = counted(len(test.items), "item")
        shown = (f"{len(set(groups))} of " if groups else "") + counted(test.groups, "group")
        print(f"{items} in {shown}, after {len(test.practice)} for practice.")
        _print_screen(test.windows)
        afterwards = ["gsiqa", "mos", folder, "--table", table, *(["--root", root] if root else [])]
        print(f"For the scores: {shlex.join(map(str, afterwards))}")
        print(f"Open {test.address} and stop with Ctrl+C.", flush=True)
        test.serve()


def _print_screen(windows: list[tuple[int, int]]) -> None:
    width, height = map(max, zip(*windows, strict=True))
    print(f"The pairs need a screen of {width}×{height} pixels, in full screen at 100% scaling.")
    for width, height in SCREENS:
        if larger := sum(across > width or down > height for across, down in windows):
            print(
                f"On {width}×{height}, raters would have to scroll {larger:,} of {len(windows):,}."
            )
