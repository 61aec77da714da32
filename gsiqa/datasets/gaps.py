"""What people put in a table of numbers that is no data: marks for gaps, and rows of totals."""

import pandas as pd

from gsiqa.tables.numbers import parse_numbers
from gsiqa.tables.read import simplified

_GAPS = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—"}
_SUMMARIES = {"total", "grandtotal", "subtotal", "sum", "average", "avg", "mean", "overall"}


def numbers_with_gaps(cells: pd.Series) -> tuple[pd.Series, dict[int, str]]:
    """As `parse_numbers`, but NA and its like are empty cells."""
    gaps = {cell for cell in set(cells.tolist()) if cell.casefold() in _GAPS}
    return parse_numbers(cells.mask(cells.isin(gaps), ""))


def names_a_summary(name: str) -> bool:
    return simplified(name) in _SUMMARIES
