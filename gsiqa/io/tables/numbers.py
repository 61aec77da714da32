"""Numbers as people type them, and the marks that they put for a gap."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

GAPS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—"})
GAPS_IN_SCORES = GAPS | {"inf", "-inf", "infinity", "#div/0!", "#value!", "#num!", "#ref!"}
"""A computed score can also be undefined, which a vote cannot."""
_CELLS_LOOKED_AT = 200

_UNUSUAL = re.compile(r"[^0-9.eE+-]")
_PLAIN = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_SPACES_IN_GROUPS = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_AS_ASCII = str.maketrans("−－．０１２３４５６７８９", "--.0123456789")
_OTHER_MARK = frozendict({".": ",", ",": "."})


def parse_numbers(
    cells: pd.Series, may_be_thousands: bool = False, table: pd.DataFrame | None = None
) -> tuple[pd.Series, dict[int, str]]:
    """The values, NaN where a cell is empty or wrong, and the cause for each wrong row.

    A point or a comma is the decimal mark. Where values can reach the thousands, '1,234' and
    '1.234' are settled by the other cells of their column, then by decimal commas in `table`.
    """
    codes, distinct = pd.factorize(cells)
    texts = distinct.tolist()
    elsewhere = _marks_of_table(table) if may_be_thousands and table is not None else set()
    if "," not in elsewhere and not _UNUSUAL.search("".join(texts)):
        # Most columns hold plain numbers only, and are spared the patterns below.
        with suppress(ValueError):
            plain = np.array([float(text or "nan") for text in texts])
            if not np.isinf(plain).any():
                return pd.Series(plain[codes], cells.index, float), {}
    found, causes = _read(set(texts) - {""}, may_be_thousands, elsewhere)
    values = np.array([found.get(text, math.nan) for text in texts])[codes]
    return pd.Series(values, cells.index, float), cells[cells.isin(causes)].map(causes).to_dict()


def numbers_with_gaps(
    cells: pd.Series,
    gaps: frozenset[str] = GAPS,
    may_be_thousands: bool = False,
    table: pd.DataFrame | None = None,
) -> tuple[pd.Series, dict[int, str]]:
    """As `parse_numbers`, but NA and its like are empty cells."""
    marks = {cell for cell in cells.unique() if cell.casefold() in gaps}
    return parse_numbers(
        cells.mask(cells.isin(marks), "") if marks else cells, may_be_thousands, table
    )


def holds_numbers(cells: pd.Series) -> bool:
    """Whether most of a column's first values are numbers."""
    filled = islice(filter(None, cells.tolist()), _CELLS_LOOKED_AT)
    sample = [cell for cell in filled if cell.casefold() not in GAPS_IN_SCORES]
    return 2 * sum(map(_is_number, sample)) > len(sample)


def _read(
    cells: Collection[str], may_be_thousands: bool, elsewhere: set[str]
) -> tuple[dict[str, float], dict[str, str]]:
    marks = _decimal_marks(cells)
    values, causes = {}, {}
    for cell in cells:
        text = _ungrouped(cell)
        if unclear := _EITHER_WAY.fullmatch(text):
            # Points elsewhere prove nothing: programs write them whatever people type.
            mark, known = unclear[1], marks or (elsewhere if "," in elsewhere else set())
            if may_be_thousands and known == {_OTHER_MARK[mark]}:
                text = text.replace(mark, "")
            elif _cannot_tell(mark, marks, known, may_be_thousands):
                causes[cell] = (
                    f"{text!r} may be {text.replace(mark, '')} or {text.replace(',', '.')}"
                )
                continue
        # Python's own conversion is exact to the last digit, which pandas' is not.
        if _PLAIN.fullmatch(text := text.replace(",", ".")) and math.isfinite(float(text)):
            values[cell] = float(text)
        else:
            causes[cell] = f"{cell!r} is not a number"
    return values, causes


def _cannot_tell(mark: str, in_column: set[str], known: set[str], may_be_thousands: bool) -> bool:
    if may_be_thousands:
        return known != {","} if mark == "," else "," in known
    return mark == "." and in_column == {","}


def _decimal_marks(cells: Collection[str]) -> set[str]:
    """Those that the cells show beyond doubt."""
    marks = set()
    for cell in cells:
        text = _SPACES_IN_GROUPS.sub("", cell.translate(_AS_ASCII))
        if _is_number(cell) and not _EITHER_WAY.fullmatch(text):
            grouped = _GROUPED.fullmatch(text)
            marks |= {_OTHER_MARK[grouped[1]]} if grouped else set(text) & _OTHER_MARK.keys()
    return marks


def _marks_of_table(table: pd.DataFrame) -> set[str]:
    columns = (cells for _, cells in table.head(_CELLS_LOOKED_AT).items() if holds_numbers(cells))
    return {mark for cells in columns for mark in _decimal_marks(cells.unique())}


def _is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(_ungrouped(cell).replace(",", ".")))


def _ungrouped(cell: str) -> str:
    text = _SPACES_IN_GROUPS.sub("", cell.translate(_AS_ASCII))
    grouped = _GROUPED.fullmatch(text)
    return text.replace(grouped[1], "") if grouped and not _EITHER_WAY.fullmatch(text) else text
