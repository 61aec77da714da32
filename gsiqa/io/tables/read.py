"""Find the header among a file's rows, and give the rows below it as text."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.io.tables.grids import Grid, check_size, read_grids
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.write import unguard

HEADER_SEARCH_ROWS = 50
_INVISIBLE = " \t\r\n\0\u00a0\u200b\ufeff"


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame
    """Trimmed text under the file's own headers, indexed by the row numbers that the user sees."""

    def require_rows(self) -> None:
        if self.cells.empty:
            raise GsiqaError(f"{self.path} has a header and no rows.")


def read_table(
    path: Path,
    known_headers: Collection[str],
    sheet: str | None = None,
    sheet_option: str = "data.sheet=",
) -> Table:
    """Read CSV, TSV, a workbook or JSON. The header is the row with the most known names."""
    known = {simplified(name) for name in known_headers}
    grids = read_grids(path)
    if sheet is not None:
        sheets = [grid.sheet for grid in grids if grid.sheet]
        if sheet not in sheets:
            raise unknown(f"sheet of {path}", sheet, sheets)
        grids = [grid for grid in grids if grid.sheet == sheet]
    if not any(_filled(row) for grid in grids for row in grid.rows()):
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
    filled = ((place, row) for place, row in enumerate(grid.rows()) if _filled(row))
    merits = [
        ((len(known.intersection(map(simplified, row))), _filled(row)), place)
        for place, row in islice(filled, HEADER_SEARCH_ROWS)
    ]
    return max(merits, key=lambda found: found[0], default=((0, 0), 0))


def _cells(path: Path, grid: Grid, position: int) -> pd.DataFrame:
    rows = islice(enumerate(grid.rows(), grid.first_row), position, None)
    header = [cell.strip(_INVISIBLE) for cell in next(rows)[1]]
    named = [index for index, name in enumerate(header) if name]
    header = list(map(unguard, header))
    names = [header[index] for index in named]
    if repeated := sorted(name for name, count in Counter(names).items() if count > 1):
        raise GsiqaError(f"{path} has more than one column called {', '.join(repeated)}.")
    numbers, cells = _body(path, rows, len(header), grid.separator)
    # A header that comes again is left by joining files end to end.
    own = (cells != np.array(header, object)).any(axis=1)
    return pd.DataFrame(cells[np.ix_(own, named)], numbers[own], names, dtype=str)


def _body(
    path: Path, rows: Iterable[tuple[int, list[str]]], width: int, separator: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and trimmed cells of the rows that hold anything."""
    numbers, overlong, cells = [], [], list[str]()
    for number, row in rows:
        if not (text := "".join(row)).strip(_INVISIBLE):
            continue
        if separator and not text.isprintable() and _hides_rows(row, separator, width):
            raise GsiqaError(
                f"{path}, row {number}: a quotation mark is not closed, and hides rows."
            )
        if len(row) != width:
            if _filled(row[width:]):
                overlong.append(f"row {number}: {len(row)} cells under {width} headers")
            row = (row + [""] * width)[:width]
        numbers.append(number)
        cells += row
        check_size(path, len(numbers), width)
    if overlong:
        title = f"{path} has rows longer than its header. Is a separator inside a cell unquoted?"
        raise GsiqaError(listing(title, overlong))
    trimmed = np.array([unguard(cell.strip(_INVISIBLE)) for cell in cells], object)
    return np.array(numbers, int), trimmed.reshape(len(numbers), width)


def _hides_rows(row: list[str], separator: str, columns: int) -> bool:
    later_lines = (line for cell in row for line in cell.splitlines()[1:])
    return any(line.count(separator) >= columns - 1 > 0 for line in later_lines)
