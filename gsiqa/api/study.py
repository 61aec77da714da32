"""Opinion scores from Python."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import get_args

import pandas as pd

from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.frames import TableSource, as_sources
from gsiqa.study.mos import ScreenOn, opinions
from gsiqa.study.votes.one_table import SameName, VoteReading
from gsiqa.study.votes.screening import Screening


def mos(
    votes: TableSource | Sequence[TableSource],
    table: TableSource | None = None,
    *,
    screening: Screening = "bt500",
    screen_on: ScreenOn = "votes",
    references: str | re.Pattern[str] | None = None,
    raters: str | re.Pattern[str] | None = None,
    scale: tuple[float, float] | None = None,
    same_name: SameName = "refuse",
    column: Mapping[str, str] | None = None,
    sheet: str | None = None,
    root: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Screen the raters and average their votes, as `gsiqa mos` does.

    Args:
        votes: A DataFrame, a file, the folder of `gsiqa rate`, or a list of these. Each has one
            vote to a row, a column for each rater, or a row for each rater.
        table: The rated stimuli, whose columns are added, with paths that start from the working
            folder. By default the `stimuli.csv` beside a folder of votes.
        screening: "bt500", "sureal" (with the population deviation) or "none".
        screen_on: "votes", or "z" for each rater's z-scores.
        references: A regular expression that finds each scene's rated reference, for DMOS.
        raters: A regular expression for the raters' headers or names.
        scale: The lowest and the highest vote. Any other is refused.
        same_name: For a name that rates one stimulus in two tables: "refuse", "average" (one
            person) or "separate" (two).
        column: The header of a role, such as `{"rater": "Who"}`.
        sheet: The sheet of a workbook.
        root: Where the paths of `table` start, if not in its own folder.

    Returns:
        A row for each stimulus: `id, mos, std, ci95, n, z`, `dmos, dmos_std` where references
        were rated, then what is known of it. `attrs["rejected"]` lists the rejected raters, and
        `attrs["notes"]` says what was left out and why.

    Raises:
        GsiqaError: If a vote cannot be read, or a name could mean two things.

    >>> votes = pd.DataFrame({"image": ["a.png", "b.png"], "Ana": [2, 8], "Bo": [3, 10]})
    >>> mos(votes)[["id", "mos", "n"]]
          id  mos  n
    0  a.png  2.5  2
    1  b.png  9.0  2
    """
    for what, choice, kind in (
        ("screening", screening, Screening),
        ("screen_on", screen_on, ScreenOn),
        ("same_name", same_name, SameName),
    ):
        if choice not in get_args(kind.__value__):
            raise unknown(what, choice, get_args(kind.__value__))
    if scale is not None and len(scale) != 2:
        raise GsiqaError(f"scale is the lowest and the highest vote, and not {scale}.")
    found = opinions(
        as_sources(votes),
        VoteReading(list((column or {}).items()), _pattern(raters), scale, sheet, same_name),
        None if table is None else as_sources([table])[0],
        None if root is None else os.fspath(root),
        screening,
        screen_on,
        _pattern(references),
    )
    labels = found.labels()
    labels.attrs = {"rejected": list(found.rejected.index), "notes": found.notes}
    return labels


def _pattern(text: str | re.Pattern[str] | None) -> re.Pattern[str] | None:
    try:
        return re.compile(text, re.IGNORECASE) if isinstance(text, str) else text
    except re.error as error:
        raise GsiqaError(f"{text} is not a regular expression: {error}.") from None
