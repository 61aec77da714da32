"""The renders that a table lists, and its own columns."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.datasets.columns import HEADERS, label_headers
from gsiqa.datasets.locate import Locator
from gsiqa.datasets.table import existing_folder
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.suffixes import TABLE_SUFFIXES
from gsiqa.io.tables.numbers import numbers_with_gaps
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.roles import Roles
from gsiqa.media.stimulus import Stimulus
from gsiqa.splat.paths import is_splat

_NAMING = ("path", "reference", "scene", "method")
"""Text, even where it looks like numbers."""


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES and path.is_file() and not is_splat(path)


@dataclass(frozen=True)
class ListOptions:
    root: str | None = None
    columns: Collection[tuple[str, str]] = ()
    sheet: str | None = None


@dataclass(frozen=True)
class Listed:
    stimuli: list[Stimulus]
    names: list[str]
    """Each row's file, as the table writes it."""
    columns: pd.DataFrame


def listed_in(path: Path, options: ListOptions) -> Listed:
    """In the table's own order. Labels are only carried along, so they need not be complete."""
    roles = Roles(HEADERS, dict(options.columns), "--column ")
    table = read_table(path, roles.known_headers(), options.sheet, "--sheet ")
    headers, cells = label_headers(table, roles), table.cells
    locator = Locator(existing_folder(options.root or str(path.parent), "--root "))
    names = cells[headers["path"]]
    references = cells[headers["reference"]] if "reference" in headers else names.map(lambda _: "")
    found = {name: locator.find(name) for name in {*names, *references} - {""}}
    faults = [f"row {row}: no file name" for row in names.index[names == ""]]
    for row, name in (cell for column in (names, references) for cell in column.items()):
        if name and len(matches := sorted(found[name])) != 1:
            cause = f"could be {' or '.join(matches[:3])}" if matches else "is missing"
            faults.append(f"row {row}: {name} {cause}")
    if faults:
        way = f"Paths start from {locator.root}; --root DIR changes that."
        raise GsiqaError(f"{listing(f'{path} has files that cannot be found', faults)}\n{way}")
    stimuli = [
        Stimulus(Path(found[name][0]), Path(found[other][0]) if other else None)
        for name, other in zip(names, references, strict=True)
    ]
    naming = {headers[role] for role in _NAMING if role in headers}
    own = {name: cells[name] if name in naming else _typed(cells[name]) for name in cells}
    ids = [name.replace("\\", "/") for name in names]
    return Listed(stimuli, ids, pd.DataFrame(own).reset_index(drop=True))


def _typed(cells: pd.Series) -> pd.Series:
    """Numbers, if all are and none is a code such as 007."""
    numbers, faults = numbers_with_gaps(cells)
    if faults or numbers.isna().all() or cells.str.fullmatch(r"0\d+|\d{16,}").any():
        return cells
    return numbers.astype("Int64") if cells.str.fullmatch(r"-?\d*").all() else numbers
