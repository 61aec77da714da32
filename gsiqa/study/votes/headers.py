"""What the headers of a table of votes mean, and which of them are raters."""

import re

import pandas as pd

from gsiqa.datasets.columns import HEADERS
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import simplified, words
from gsiqa.io.tables.numbers import numbers_with_gaps
from gsiqa.io.tables.read import TextTable
from gsiqa.study.votes.summaries import may_be_summary

_PEOPLE = ("rater", "subject", "subj", "viewer", "observer", "participant", "annotator", "user")
_THINGS = ("stimulus", "image", "video", "item", "clip", "sequence", "pvs", "coded")
DESCRIPTIONS = ("scene", "reference", "method", "subset", "view", "level", "size_mb")
ROLES = frozendict(
    {
        "id": (*HEADERS["path"][:-2], *_THINGS, *(f"{t}_id" for t in _THINGS), "name", "id"),
        "rater": tuple(who + end for end in ("", "_id", "_name") for who in (*_PEOPLE, "worker")),
        "vote": ("vote", "score", "rating", "opinion_score", "raw_score", "grade", "value"),
        **{role: HEADERS[role] for role in DESCRIPTIONS},
        "scene": (*HEADERS["scene"], "content_id"),
        **{role: (role,) for role in ("practice", "cast_by", "format_version")},
    }
)
_TRAITS = (
    *("scene", "method", "model", "hrc", "condition", "level", "qp", "crf", "bitrate"),
    *("iteration", "subset", "view", "trajectory", "reference"),
)
_NUMBERED = re.compile(rf"({'|'.join(_PEOPLE)}|worker|vote|score|rating|[spruv])?\d+")
_BOOKKEEPING = re.compile(
    r"id|(asset|content|row)id|index|no|unnamed\d+|age|time(stamp)?|seconds|duration|session"
    r"|group|order|trial|batch|repetition|width|height|resolution|frames|fps|rate|(num)?gaussians"
)
# Each is a whole word: Massimo is no SSIM, and Sizemore no size.
_MEASURE = re.compile(
    r".*(psnr|lpips|vmaf|bitrate).*|(file|model)?size([kmg]?b|bytes)?|bpp|kbps|(d?mos|std)\d*"
    r"|(ms|iw|cw|d|w|float)?(ssim|fsim|vif)(c|p|y|yuv|rgb|plus|ulacra)?\d*"
    r"|dists|niqe|brisque|musiq|maniqa|topiq|gmsd|nlpd|mse|rmse|cvvdp"
)


def traits(columns: pd.Index) -> list[str]:
    """The columns that tell apart two stimuli of one file name, the broadest first."""
    return [column for trait in _TRAITS for column in columns if simplified(column) == trait]


def is_bookkeeping(header: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(simplified(header))) or simplified(header) in _TRAITS


def rater_columns(table: TextTable, numeric: list[str], doubtful: list[str]) -> list[str]:
    """The raters among the `numeric` columns. The `doubtful` ones must not look like votes."""
    named = [h for h in numeric if not is_bookkeeping(h) and not _is_measure(h)]
    numbered = [header for header in named if _NUMBERED.fullmatch(simplified(header))]
    others = [h for h in named if h not in set(numbered) and not may_be_summary(h)]
    if len(numbered) > max(1, len(others)):
        raters, doubtful = numbered, others
    else:
        raters = named
    for header in doubtful:
        if raters and _resembles(table.cells[header], table.cells[raters]):
            raise GsiqaError(
                f"{table.path}: the column {header!r} holds what could be votes, like "
                f"{raters[0]!r}. Say which headers are raters with --raters REGEX."
            )
    return raters


def _is_measure(header: str) -> bool:
    return any(map(_MEASURE.fullmatch, [simplified(header), *words(header)]))


def _resembles(column: pd.Series, votes: pd.DataFrame) -> bool:
    own, usual = (
        numbers_with_gaps(pd.Series(pd.unique(cells.to_numpy().ravel()), dtype=str))[0].dropna()
        for cells in (column, votes)
    )
    span = usual.max() - usual.min()
    as_whole = (own % 1 == 0).all() or (usual % 1 != 0).any()
    return len(own) > 0 and as_whole and own.between(usual.min() - span, usual.max() + span).all()
