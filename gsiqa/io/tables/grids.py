"""A file's cells as text, before anything is known about its header."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import JSON_SUFFIXES, WORKBOOK_SUFFIXES

MAX_MEGABYTES, MAX_ROWS, MAX_CELLS = 256, 5_000_000, 50_000_000
LONG_TEXT_ROWS = 20_000

# Under the wrong separator, a whole line of a wide table is one cell.
csv.field_size_limit(max(csv.field_size_limit(), MAX_MEGABYTES * 10**6))


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], Iterable[list[str]]]
    """From the top at each call, so that a wrong guess costs only the rows that were looked at."""
    first_row: int = 1
    """The number that the user's editor shows beside the first."""
    sheet: str | None = None
    separator: str | None = None
    utf8: bytes = b""
    """A long text, for pandas' parser."""

    def at_once(self, start: int) -> pd.DataFrame | None:
        """A long text from a row on, if each of its lines is one sound row."""
        file = io.BytesIO(self.utf8)
        above = list(islice(file, start))
        lone_returns = self.utf8.count(b"\r") != self.utf8.count(b"\r\n")
        if (
            not self.utf8
            or lone_returns
            or b"\0" in self.utf8
            or any(line.count(b'"') % 2 for line in above)
        ):
            return None
        try:
            body = pd.read_csv(
                file,
                sep=self.separator,
                header=None,
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except ValueError:
            return None
        lines = self.utf8.count(b"\n") + (not self.utf8.endswith(b"\n"))
        return body if len(body) == lines - start else None


def read_grids(path: Path) -> list[Grid]:
    """Each way to read the file: one for each sheet of a workbook, or each separator of a text."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1e6:
            raise GsiqaError(f"{path} is larger than the {MAX_MEGABYTES} MB that a table may be.")
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return list(_sheets(path))
        return [_records(path)] if path.suffix.lower() in JSON_SUFFIXES else _separated(path)
    except OSError as error:
        raise GsiqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (CalamineError, ValueError, RecursionError) as error:
        raise GsiqaError(f"Cannot read {path} as a table: {error}.") from error


def check_size(path: Path, rows: int, columns: int = 1) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise GsiqaError(
            f"{path} has more than the {MAX_ROWS:,} rows or {MAX_CELLS:,} cells that a table may."
        )


def _separated(path: Path) -> list[Grid]:
    utf8 = _text(path).encode()
    check_size(path, lines := max(map(utf8.count, b"\r\n")))

    def rows(sign: str) -> Iterable[list[str]]:
        text = io.TextIOWrapper(io.BytesIO(utf8), newline="")
        return csv.reader(text, delimiter=sign, skipinitialspace=True)

    long = utf8 if lines >= LONG_TEXT_ROWS else b""
    return [Grid(partial(rows, sign), separator=sign, utf8=long) for sign in ",;\t|"]


def _text(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    if not match:
        raise GsiqaError(f"{path} is not text. Save it as CSV in UTF-8, or as XLSX.")
    return str(match.best())


def _sheets(path: Path) -> Iterator[Grid]:
    knows_merges = path.suffix.lower() != ".ods"
    with CalamineWorkbook.from_path(path) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
            check_size(path, sheet.total_height, sheet.total_width + 1)
            rows = [
                list(map(cell_text, row)) if row.count("") < len(row) else []
                for row in sheet.to_python(skip_empty_area=False)
            ]
            # A cell merged downwards, such as a scene's name, holds for each of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if knows_merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    if left < min(len(row), len(rows[top])):
                        row[left] = rows[top][left]
            yield Grid(rows.__iter__, sheet=name)


def _records(path: Path) -> Grid:
    text = _text(path)
    if path.suffix.lower() == ".jsonl":
        content: Any = [json.loads(line) for line in text.splitlines() if line.strip()]
    else:
        content = json.loads(text)
    if isinstance(content, dict):
        content = _as_records(content)
    if not _is_records(content):
        raise GsiqaError(f"{path} must hold a list of objects, one for each row.")
    header = list(dict.fromkeys(key for record in content for key in record))
    check_size(path, len(content), len(header))
    rows = [header, *([cell_text(record.get(key)) for key in header] for record in content)]
    return Grid(rows.__iter__, first_row=0)


def _as_records(content: dict[str, Any]) -> Any:
    """Unwrap {"data": [records]}, or turn columns of equal length into records."""
    wrapped = [value for value in content.values() if _is_records(value)]
    if len(wrapped) == 1:
        return wrapped[0]
    columns = [list(v.values()) if isinstance(v, dict) else v for v in content.values()]
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return [dict(zip(content, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
