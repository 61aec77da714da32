"""Numbers as people type them."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

_UNUSUAL = re.compile(r"[^0-9.eE+-]")
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"
_GROUPED_WITH_DOTS = r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+,\d*"
_EITHER_WAY = r"[+-]?[1-9]\d{0,2},\d{3}"


def parse_numbers(
    cells: pd.Series, may_be_thousands: bool = False
) -> tuple[pd.Series, dict[int, str]]:
    """The values, NaN where a cell is empty or wrong, and the cause for each wrong row.

    A comma is a decimal mark. Where values can reach the thousands, '1,234' is settled by the
    other cells of its column, or else reported.
    """
    if not _UNUSUAL.search("".join(cells.tolist())):
        # Most columns hold plain numbers only, and are spared the dozen passes below.
        with suppress(ValueError):
            values = pd.Series(
                [float(cell or "nan") for cell in cells.tolist()], cells.index, float
            )
            if not np.isinf(values).any():
                return values, {}
    text = cells.str.replace("−", "-").str.replace(r"(?<=\d)[\s'’](?=\d{3}\b)", "", regex=True)
    text = text.mask(text.str.fullmatch(_GROUPED_WITH_DOTS), text.str.replace(".", ""))
    either_way = text.str.fullmatch(_EITHER_WAY)
    grouped = text.str.fullmatch(_GROUPED) & ~either_way
    problems: dict[int, str] = {}
    if may_be_thousands and either_way.any():
        decimal_commas = (text.str.contains(",") & ~either_way & ~grouped).any()
        decimal_points = text.str.contains(".", regex=False).any()
        if decimal_commas == decimal_points:
            problems = {
                row: f"{cell!r} may be {cell.replace(',', '')} or {cell.replace(',', '.')}"
                for row, cell in text[either_way].items()
            }
        elif decimal_points:
            grouped |= either_way
    text = text.mask(grouped, text.str.replace(",", "")).str.replace(",", ".")
    # Python's own conversion is exact to the last digit, which pandas' is not.
    numeric = text.str.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
    values = text.where(numeric, "nan").map(float).astype(float)
    wrong = ~np.isfinite(values) & (cells != "")
    problems |= {row: f"{cell!r} is not a number" for row, cell in cells[wrong].items()}
    return values.mask(values.index.isin(list(problems))), problems
