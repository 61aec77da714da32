"""A table laid out for readers: its cells as text, with the best of each column marked."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import pandas as pd

from gsiqa.io.tables.write import is_p_value, p_text

UNDEFINED = "–"
MOST_NAMED = 8


@dataclass(frozen=True)
class Cell:
    text: str
    is_number: bool = False
    place: int = 0
    """1 for the best of its column, 2 for the second best."""
    shaded: bool = False
    span: int = 1


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    """Columns may have two levels, for a header over each group. The index is not shown."""
    caption: str = ""
    digits: int | Mapping[Any, int] = 4
    """For all columns, or for those named; the rest then have four."""
    ranked: Mapping[Any, bool] = field(default_factory=dict)
    """Columns whose best two values are marked, and whether higher is better in each."""
    shaded: Collection[Hashable] = ()
    """Columns, and index labels of rows, that hold others' figures. They are not ranked."""
    footnotes: Sequence[str] = ()
    """What the marks in it mean. They go wherever the table goes."""

    def headers(self) -> list[list[Cell]]:
        names, numeric = self.frame.columns, map(pd.api.types.is_numeric_dtype, self.frame.dtypes)
        last = list(map(Cell, map(str, names.get_level_values(-1)), numeric, strict=False))
        if names.nlevels == 1:
            return [last]
        groups = groupby(names.get_level_values(0))
        return [[Cell(str(name), span=len(list(run))) for name, run in groups], last]

    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(self._column(*each) for each in self.frame.items()), strict=True))

    def flat(self) -> pd.DataFrame:
        """The frame under a single header."""
        columns = self.frame.columns
        names = (
            [" ".join(filter(None, name)) for name in columns] if columns.nlevels > 1 else columns
        )
        return self.frame.set_axis(names, axis=1)

    def printed(self) -> pd.DataFrame:
        """The frame with each cell as readers see it."""
        texts = [[cell.text for cell in row] for row in self.rows()]
        return pd.DataFrame(texts, columns=self.frame.columns)

    def under_one_header(self) -> Table:
        """Without the upper of its two."""
        digits = self.digits if isinstance(self.digits, int) else _lower(self.digits)
        frame = self.frame.droplevel(0, axis=1)
        return replace(self, frame=frame, digits=digits, ranked=_lower(self.ranked))

    def _column(self, name: Hashable, values: pd.Series) -> list[Cell]:
        digits = self.digits if isinstance(self.digits, int) else self.digits.get(name, 4)
        is_number, shaded = pd.api.types.is_numeric_dtype(values), set(self.shaded)
        places = {}
        if is_number and name in self.ranked:
            own = values[[label not in shaded for label in values.index]].dropna()
            order = sorted(
                {number(v, digits) for v in own}, key=lambda t: float(t.replace("−", "-"))
            )
            best = order[::-1] if self.ranked[name] else order
            places = {text: place for place, text in enumerate(best[: min(2, len(own) - 1)], 1)}
        cells, is_p = [], is_number and is_p_value(name)
        for label, value in values.items():
            text = p_text(value) if is_p and pd.notna(value) else number(value, digits)
            others = name in shaded or label in shaded
            cells.append(Cell(text, is_number, 0 if others else places.get(text, 0), others))
        return cells


def _lower[T](by_header: Mapping[Any, T]) -> dict[str, T]:
    return {header[-1]: value for header, value in by_header.items()}


def number(value: object, digits: int = 4) -> str:
    if pd.isna(value):
        return UNDEFINED
    return f"{value:z.{digits}f}".replace("-", "−") if isinstance(value, float) else str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def abridged(names: Iterable[str]) -> str:
    """'a, b and c', or the first few of many."""
    *first, last = list(names) or [""]
    if len(first) >= MOST_NAMED:
        first, last = first[: MOST_NAMED - 1], f"{len(first) - MOST_NAMED + 2:,} more"
    return f"{', '.join(first)} and {last}" if first else last
