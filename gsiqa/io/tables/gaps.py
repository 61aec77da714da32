"""What people put in a table of numbers that is no data: marks for gaps."""

from itertools import islice

import pandas as pd

from gsiqa.io.tables.numbers import parse_numbers, read_numbers
from gsiqa.io.tables.summaries import names_a_summary  # noqa: F401

GAPS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—"})
GAPS_IN_SCORES = GAPS | {"inf", "-inf", "infinity", "#div/0!", "#value!", "#num!", "#ref!"}
"""A computed score can also be undefined, which a vote cannot."""
_CELLS_LOOKED_AT = 200


def numbers_with_gaps(
    cells: pd.Series, gaps: frozenset[str] = GAPS, may_be_thousands: bool = False
) -> tuple[pd.Series, dict[int, str]]:
    """As `parse_numbers`, but NA and its like are empty cells."""
    marks = {cell for cell in set(cells.tolist()) if cell.casefold() in gaps}
    return parse_numbers(cells.mask(cells.isin(marks), ""), may_be_thousands)


def holds_numbers(cells: pd.Series) -> bool:
    """Whether most of a column's first values are numbers."""
    filled = islice(filter(None, cells.tolist()), _CELLS_LOOKED_AT)
    sample = [cell for cell in filled if cell.casefold() not in GAPS_IN_SCORES]
    values, _ = read_numbers(set(sample))
    return 2 * sum(cell in values for cell in sample) > len(sample)
