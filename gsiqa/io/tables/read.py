"""Find the header among a file's rows, and give the rows below it as text."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.io.tables.frames import IN_MEMORY, TableSource, frame_as_text
from gsiqa.io.tables.grids import Grid, check_size, read_grids
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.write import unguard

HEADER_SEARCH_ROWS = 50
_INVISIBLE = " \t\r\n\0\u00a0\u200b\ufeff"


@dataclass(frozen=True)
class TextTable:
    path: Path
    """Names the table in messages. A DataFrame goes by `IN_MEMORY`."""
    cells: pd.DataFrame
    """Trimmed text under the file's own headers, indexed by the row numbers that the user sees."""

    def require_rows(self) -> None:
        if self.cells.empty:
            raise GsiqaError(f"{self.path} has a header and no rows.")


def read_table(
    source: TableSource,
    known_headers: Collection[str],
    sheet: str | None = None,
    sheet_option: str = "data.sheet=",
) -> TextTable:
    """Read CSV, TSV, a workbook, JSON or a DataFrame.

    A file's header is the row with the most known names.
    """
    if isinstance(source, pd.DataFrame):
        return TextTable(IN_MEMORY, _trimmed(IN_MEMORY, frame_as_text(source)))
    path = Path(source).expanduser()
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
    return TextTable(path, _cells(path, grid, position))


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
    first, header = next(rows)
    body = grid.at_once(position)
    if body is None:
        body = _row_by_row(path, rows, len(header), grid.separator)
    else:
        check_size(path, *body.shape)
        body = body.set_axis(body.index + first).iloc[1:]
    return _trimmed(path, body.set_axis(header, axis=1))


def _row_by_row(
    path: Path, rows: Iterable[tuple[int, list[str]]], width: int, separator: str | None
) -> pd.DataFrame:
    numbers, overlong, cells = [], [], list[str]()
    for number, row in rows:
        if not (text := "".join(row)):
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
    table = np.array(cells, object).reshape(len(numbers), width)
    return pd.DataFrame(table, np.array(numbers, int), dtype=object)


def _trimmed(path: Path, body: pd.DataFrame) -> pd.DataFrame:
    """The named columns of the rows that hold anything. Each distinct text is trimmed once."""
    header = np.array([unguard(name.strip(_INVISIBLE)) for name in body], object)
    named = header != ""
    if repeated := sorted(name for name, count in Counter(header[named]).items() if count > 1):
        raise GsiqaError(f"{path} has more than one column called {', '.join(repeated)}.")
    columns, filled, own = {}, np.zeros(len(body), bool), np.zeros(len(body), bool)
    for name, column in zip(header, body.to_numpy(object).T, strict=True):
        codes, distinct = pd.factorize(column, size_hint=1024)
        texts = np.array([unguard(text.strip(_INVISIBLE)) for text in distinct], object)
        filled |= (texts != "")[codes]
        # A header that comes again is left by joining files end to end.
        own |= (texts != name)[codes]
        columns[name] = pd.array(texts, dtype=str).take(codes)
    cells = pd.DataFrame({name: columns[name] for name in header[named]}, body.index, copy=False)
    return cells if (filled & own).all() else cells[filled & own]


def _hides_rows(row: list[str], separator: str, columns: int) -> bool:
    later_lines = (line for cell in row for line in cell.splitlines()[1:])
    return any(line.count(separator) >= columns - 1 > 0 for line in later_lines)
