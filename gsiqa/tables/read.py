"""Find the header among a file's rows, and give the rows below it as text."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.tables.grids import Grid, read_grids
from gsiqa.tables.write import unguard

HEADER_SEARCH_ROWS = 50
_INVISIBLE = " \t\r\n\u00a0\u200b\ufeff"


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame
    """Trimmed text under the file's own headers, indexed by the row numbers that the user sees."""


def simplified(name: str) -> str:
    """A name without letter case, spaces or punctuation: 'Size (MB)' and 'size_mb' are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


def read_table(
    path: Path,
    known_headers: Collection[str],
    sheet: str | None = None,
    sheet_option: str = "data.sheet=",
) -> Table:
    """Read CSV, TSV, a workbook or JSON. The header is the row with the most known names."""
    known = {simplified(name) for name in known_headers}
    grids = list(read_grids(path))
    if sheet is not None:
        sheets = [grid.sheet for grid in grids if grid.sheet]
        if sheet not in sheets:
            raise unknown(f"sheet of {path}", sheet, sheets)
        grids = [grid for grid in grids if grid.sheet == sheet]
    if not any(_filled(row) for grid in grids for row in grid.rows):
        raise GsiqaError(f"{path} is empty.")

    ranked = sorted(((*_header(g, known), g) for g in grids), key=lambda f: f[0], reverse=True)
    (hits, _), position, grid = ranked[0]
    rivals = [g.sheet for (found, _), _, g in ranked if g.sheet and found >= min(hits, 2) > 0]
    if len(rivals) > 1:
        raise GsiqaError(
            f"{path} has several sheets that could be the table ({', '.join(rivals)}). "
            f"Choose one with {sheet_option}NAME."
        )
    return Table(path, _cells(path, grid, position))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip(_INVISIBLE)) for cell in row)


def _header(grid: Grid, known: set[str]) -> tuple[tuple[int, int], int]:
    """The best row's merit (known names, then filled cells) and its position."""
    merits = [
        (len(known.intersection(map(simplified, row))), _filled(row))
        for row in grid.rows[:HEADER_SEARCH_ROWS]
    ] or [(0, 0)]
    return max(merits), merits.index(max(merits))


def _hides_rows(row: list[str], separator: str | None, columns: int) -> bool:
    if not separator or len("".join(row).splitlines()) < 2:
        return False
    later_lines = (line for cell in row for line in cell.splitlines()[1:])
    return any(line.count(separator) >= columns - 1 > 0 for line in later_lines)


def _cells(path: Path, grid: Grid, position: int) -> pd.DataFrame:
    header = [cell.strip(_INVISIBLE) for cell in grid.rows[position]]
    named = [index for index, name in enumerate(header) if name]
    names = [unguard(header[index]) for index in named]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise GsiqaError(f"{path} has more than one column called {', '.join(repeated)}.")

    rows, overlong = {}, []
    for number, raw in enumerate(grid.rows[position + 1 :], grid.first_row + position + 1):
        row = [cell.strip(_INVISIBLE) for cell in raw]
        if any(row[len(header) :]):
            overlong.append(f"row {number}: {len(row)} cells under {len(header)} headers")
        if _hides_rows(row, grid.separator, len(header)):
            raise GsiqaError(
                f"{path}, row {number}: a quotation mark is not closed, and hides rows."
            )
        # A header that comes again is left by joining files end to end.
        if any(row) and row != header:
            rows[number] = [unguard(row[index]) if index < len(row) else "" for index in named]
    if overlong:
        title = f"{path} has rows longer than its header. Is a separator inside a cell unquoted?"
        raise GsiqaError(listing(title, overlong))
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=str)
