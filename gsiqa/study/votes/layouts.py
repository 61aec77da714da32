"""Find the votes in a table: one to a row, a column for each rater, or a row for each rater."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from gsiqa.datasets.columns import HEADERS
from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.io.tables.gaps import holds_numbers, names_a_summary
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.read import Table
from gsiqa.io.tables.roles import Roles

_PEOPLE = ("rater", "subject", "subj", "viewer", "observer", "participant", "annotator", "user")
_THINGS = ("stimulus", "image", "video", "item", "clip", "sequence", "pvs", "coded")
DESCRIPTIONS = ("scene", "reference", "method", "subset", "view", "level", "size_mb")
ROLES = {
    "id": (*HEADERS["path"][:-2], *_THINGS, *(f"{t}_id" for t in _THINGS), "name", "id"),
    "rater": tuple(who + end for end in ("", "_id", "_name") for who in (*_PEOPLE, "worker")),
    "vote": ("vote", "score", "rating", "opinion_score", "raw_score", "grade", "value"),
    **{role: HEADERS[role] for role in DESCRIPTIONS},
    "scene": (*HEADERS["scene"], "content_id"),
    **{role: (role,) for role in ("practice", "cast_by", "format_version")},
}
_NUMBERED = re.compile(rf"({'|'.join(_PEOPLE)}|worker|vote|score|rating|[spruv])?\d+")
_STATISTICS = re.compile(
    r"d?mos(std|sd|var|ci|z|score|raw)?\d*|(std|stdev|sd|var|ci|se)\d*|median|n|count|z|zscore"
)
_NO_RATER = re.compile(
    r"id|(asset|content|row)id|index|no|unnamed\d+|age|time(stamp)?|width|height|fps|crf|qp"
    r"|.*(size|bitrate|psnr|ssim|lpips|vmaf|fsim|vif).*|dists|rate|trajectory"
)


def is_statistic(header: str) -> bool:
    return names_a_summary(header) or bool(_STATISTICS.fullmatch(simplified(header)))


def cells_of_votes(
    table: Table, roles: Roles, headers: Mapping[str, str], raters: re.Pattern[str] | None
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """`id, rater, vote, row` as text; the other columns by `id`; and what was decided."""
    cells = table.cells
    if "rater" in headers and "vote" in headers:
        if "id" not in headers:
            raise roles.lacking(table, "stimulus", "id")
        votes = pd.DataFrame({role: cells[headers[role]] for role in ("id", "rater", "vote")})
        described = {role: cells[headers[role]] for role in DESCRIPTIONS if role in headers}
        return votes.assign(row=cells.index), votes[["id"]].assign(**described), []

    free = [header for header in cells if header not in headers.values()]
    files = [header for header in free if header.casefold().endswith((*MEDIA_SUFFIXES, ".yuv"))]
    by_rater = ("rater" in headers and "id" not in headers) or len(files) > len(free) / 2
    key = headers.get("rater", headers.get("id")) if by_rater else headers.get("id")
    if key is None:
        raise roles.lacking(table, "stimulus", "id")
    if len(again := cells[key][cells[key].duplicated() & (cells[key] != "")]):
        raise GsiqaError(
            f"{table.path}, row {again.index[0]}: {again.iloc[0]} comes again. If each row is one "
            "vote, name the columns with --column rater=HEADER --column vote=HEADER."
        )
    numeric = [header for header in free if holds_numbers(cells[header])]
    candidates = [h for h in numeric if not (is_statistic(h) or _NO_RATER.fullmatch(simplified(h)))]
    if {"min", "max"} <= set(map(simplified, candidates)):  # Alone, each is a name.
        candidates = [h for h in candidates if simplified(h) not in ("min", "max")]
    if by_rater:
        columns = files or candidates
    elif raters:
        columns = [header for header in cells if header != key and raters.fullmatch(header)]
    else:
        numbered = [header for header in free if _NUMBERED.fullmatch(simplified(header))]
        columns = numbered if len(numbered) > 1 else candidates
    if not columns:
        raise GsiqaError(
            f"{table.path} has no columns of votes among: {', '.join(cells)}. "
            "--raters takes a regular expression for their headers."
        )
    down, across = ("rater", "id") if by_rater else ("id", "rater")
    marks = cells[columns].to_numpy().T
    column, row = np.nonzero(marks != "")
    names = {down: cells[key].to_numpy()[row], across: np.array(columns, object)[column]}
    votes = pd.DataFrame(names | {"vote": marks[column, row]}, dtype=str).assign(
        row=cells.index[row]
    )
    notes = [f"{'Stimuli' if by_rater else 'Raters'} in {table.path.name}: {_span(columns)}."]
    used = set(columns)
    if others := [header for header in numeric if header not in used]:
        notes.append(f"Numbers not read as votes: {_span(others)}.")
    if by_rater:
        return votes, pd.DataFrame({"id": columns}), notes
    kept = [h for h in cells if h == key or (h not in used and simplified(h) != "id")]
    described = cells[[header for header in kept if header == key or not is_statistic(header)]]
    ours = {headers[role]: role for role in ("id", *DESCRIPTIONS) if role in headers}
    return votes, described.rename(columns=ours), notes


def _span(names: list[str]) -> str:
    """All the names, unless they are only numbered."""
    if len(names) > 3 and (len(names) > 60 or len({re.sub(r"\d", "", n) for n in names}) == 1):
        return f"{names[0]} to {names[-1]}"
    return ", ".join(names)
