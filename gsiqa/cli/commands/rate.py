"""`gsiqa rate`."""

import shlex
from pathlib import Path

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.io.tables.typeset import counted
from gsiqa.media.opener import Opener
from gsiqa.study.rating.start import RatingDesign, rating_test

SCREENS = ((1920, 1080), (2560, 1440), (3840, 2160))


def run(
    table: Path,
    root: str | None,
    columns: list[tuple[str, str]],
    sheet: str | None,
    votes: Path | None,
    practice: int,
    practice_table: Path | None,
    hidden_references: bool,
    group_size: int | None,
    groups: list[int] | None,
    background: str | None,
    port: int,
    seed: int,
) -> None:
    stimuli, folder = (
        StimulusTable.read(table, root, columns, sheet),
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
