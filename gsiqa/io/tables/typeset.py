"""A table laid out for readers: its cells as text, for a page, for Markdown and for LaTeX."""

import json
import math
import re
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from gsiqa.io.files import write_text
from gsiqa.io.tables.endings import table_path
from gsiqa.io.tables.write import write_csv

UNDEFINED = "–"
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "–": "--"}
    | {"↑": r"$\uparrow$", "↓": r"$\downarrow$", "×": r"$\times$"}
)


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
        cells = []
        for label, value in values.items():
            text, others = number(value, digits), name in shaded or label in shaded
            cells.append(Cell(text, is_number, 0 if others else places.get(text, 0), others))
        return cells


def number(value: object, digits: int = 4) -> str:
    if pd.isna(value):
        return UNDEFINED
    return f"{value:z.{digits}f}".replace("-", "−") if isinstance(value, float) else str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_markdown(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return f"| {' | '.join(texts)} |\n"

    def plain(text: str) -> str:
        # An underscore between letters is no emphasis, and is left to keep names readable.
        special = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
        return re.sub(special, r"\\\g<0>", " ".join(text.split()))

    rules = ["---:" if cell.is_number else "---" for cell in table.headers()[-1]]
    marks = ("{}", "**{}**", "*{}*")
    body = [[marks[cell.place].format(plain(cell.text)) for cell in row] for row in table.rows()]
    return "".join(map(line, [[plain(str(name)) for name in table.flat()], rules, *body]))


def as_latex(table: Table) -> str:
    """A `tabular` that needs the booktabs package."""

    def shown(cell: Cell) -> str:
        text = " ".join(cell.text.split()).translate(_LATEX)
        text = ("{}", r"\textbf{{{}}}", r"\underline{{{}}}")[cell.place].format(text)
        return rf"\multicolumn{{{cell.span}}}{{c}}{{{text}}}" if cell.span > 1 else text

    head, body = (
        [" & ".join(map(shown, row)) + r" \\" for row in rows]
        for rows in (table.headers(), table.rows())
    )
    aligned = "".join("r" if cell.is_number else "l" for cell in table.headers()[-1])
    start, end = rf"\begin{{tabular}}{{{aligned}}}", r"\end{tabular}"
    return "\n".join([start, r"\toprule", *head, r"\midrule", *body, r"\bottomrule", end, ""])


def as_json(table: Table) -> str:
    """A list of rows, with every digit, and null for what is undefined."""
    frame = table.flat().replace([math.inf, -math.inf], math.nan)
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.dumps(rows, indent=1, ensure_ascii=False, default=str) + "\n"


def write_table(path: Path, table: Table | pd.DataFrame) -> None:
    """As Markdown, LaTeX or JSON if its ending says so, and otherwise as CSV with every digit."""
    table = table if isinstance(table, Table) else Table("", table)
    writers = {".md": as_markdown, ".tex": as_latex, ".json": as_json}
    if writer := writers.get(table_path(path).suffix.lower()):
        write_text(path, writer(table))
    else:
        write_csv(path, table.flat())
