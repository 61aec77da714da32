"""Numbers as people type them."""

import math
import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

_UNUSUAL = re.compile(r"[^0-9.eE+-]")
_PLAIN = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_SPACES_IN_GROUPS = re.compile(r"(?<=\d)[\s'’](?=\d{3}\b)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_GROUPED_WITH_DOTS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+,\d*")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def parse_numbers(
    cells: pd.Series, may_be_thousands: bool = False
) -> tuple[pd.Series, dict[int, str]]:
    """The values, NaN where a cell is empty or wrong, and the cause for each wrong row.

    A comma is a decimal mark. Where values can reach the thousands, '1,234' is settled by the
    other cells of its column, or else reported.
    """
    texts = cells.tolist()
    if not _UNUSUAL.search("".join(texts)):
        # Most columns hold plain numbers only, and are spared the patterns below.
        with suppress(ValueError):
            values = pd.Series([float(text or "nan") for text in texts], cells.index, float)
            if not np.isinf(values).any():
                return values, {}
    found, causes = read_numbers(set(texts) - {""}, may_be_thousands)
    values = pd.Series([found.get(text, math.nan) for text in texts], cells.index, float)
    return values, cells[cells.isin(causes)].map(causes).to_dict()


def read_numbers(
    cells: Collection[str], may_be_thousands: bool = False
) -> tuple[dict[str, float], dict[str, str]]:
    """The value of each cell of one column that has one, and the cause for each other."""
    texts = {cell: _ungrouped(cell) for cell in cells}
    causes = {}
    if may_be_thousands:
        unclear = {cell: text for cell, text in texts.items() if _EITHER_WAY.fullmatch(text)}
        commas = any("," in text for cell, text in texts.items() if cell not in unclear)
        points = any("." in text for text in texts.values())
        for cell, text in unclear.items():
            if commas == points:
                causes[cell] = (
                    f"{text!r} may be {text.replace(',', '')} or {text.replace(',', '.')}"
                )
            elif points:
                texts[cell] = text.replace(",", "")
    values = {}
    for cell, text in texts.items():
        # Python's own conversion is exact to the last digit, which pandas' is not.
        if not (_PLAIN.fullmatch(text := text.replace(",", ".")) and math.isfinite(float(text))):
            causes[cell] = f"{cell!r} is not a number"
        elif cell not in causes:
            values[cell] = float(text)
    return values, causes


def _ungrouped(cell: str) -> str:
    text = _SPACES_IN_GROUPS.sub("", cell.replace("−", "-"))
    if _GROUPED_WITH_DOTS.fullmatch(text):
        return text.replace(".", "")
    grouped = _GROUPED.fullmatch(text) and not _EITHER_WAY.fullmatch(text)
    return text.replace(",", "") if grouped else text
