"""Find the header among a file's rows, and give the rows below it as text."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.io.tables.grids import Grid, cell_text, check_size, read_grids
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.write import unguard

type TableSource = Path | str | pd.DataFrame

IN_MEMORY = Path("DataFrame")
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


Table = TextTable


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
        return TextTable(IN_MEMORY, _frame_cells(source))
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


def as_sources(given: TableSource | Iterable[TableSource]) -> list[Path | pd.DataFrame]:
    """One table or several, as Python users pass them."""
    several = isinstance(given, Iterable) and not isinstance(given, str | pd.DataFrame | dict)
    sources = list(given) if several else [given]  # type: ignore[arg-type]
    if not sources or not all(isinstance(s, str | os.PathLike | pd.DataFrame) for s in sources):
        kinds = ", ".join(sorted({type(source).__name__ for source in sources})) or "nothing"
        raise GsiqaError(f"A table is a DataFrame or a path, or a list of them. Got {kinds}.")
    return [s if isinstance(s, pd.DataFrame) else Path(s).expanduser() for s in sources]


def _frame_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows are numbered as `iloc` counts them. Python's text of a float reads back exactly."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    if levels:
        frame = frame.reset_index(levels)
    elif frame.index.inferred_type == "string" and "id" not in frame:
        frame = frame.rename_axis("id").reset_index()
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    names = [" ".join(map(str, each)).strip(_INVISIBLE) for each in parts]
    _require_distinct(IN_MEMORY, names)
    texts = (column.astype(object).where(column.notna(), None) for _, column in frame.items())
    columns = ([unguard(cell_text(cell).strip(_INVISIBLE)) for cell in text] for text in texts)
    cells = pd.DataFrame(dict(zip(names, columns, strict=True)), dtype=str)
    return cells[(cells != "").any(axis=1)]


def _require_distinct(path: Path, names: list[str]) -> None:
    if repeated := sorted(name for name, count in Counter(names).items() if count > 1):
        raise GsiqaError(f"{path} has more than one column called {', '.join(repeated)}.")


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
    _require_distinct(path, names)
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
