"""A file's cells as text, before anything is known about its header."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from gsiqa.errors import GsiqaError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)
MAX_MEGABYTES = 256


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    first_row: int = 1
    """The number that the user's editor shows beside `rows[0]`."""
    sheet: str | None = None
    separator: str | None = None


def read_grids(path: Path) -> Iterator[Grid]:
    """Each way to read the file: one for each sheet of a workbook, or each separator of a text."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1e6:
            raise GsiqaError(f"{path} is larger than the {MAX_MEGABYTES} MB that a table may be.")
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            yield from _sheets(path)
        elif path.suffix.lower() in JSON_SUFFIXES:
            yield _records(path)
        else:
            text = _text(path)
            for separator in ",;\t|":
                lines = io.StringIO(text, newline="")
                rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
                yield Grid(rows, separator=separator)
    except OSError as error:
        raise GsiqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (CalamineError, csv.Error, json.JSONDecodeError) as error:
        raise GsiqaError(f"Cannot read {path} as a table: {error}.") from error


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
            rows = [[_cell(v) for v in row] for row in sheet.to_python(skip_empty_area=False)]
            # A cell merged downwards, such as a scene's name, holds for each of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if knows_merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    if any(row) and left < len(row):
                        row[left] = rows[top][left]
            yield Grid(rows, sheet=name)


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
    rows = [[_cell(record.get(key)) for key in header] for record in content]
    return Grid([header, *rows], first_row=0)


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


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
