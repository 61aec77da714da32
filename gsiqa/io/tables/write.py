"""Write tables: as CSV in which users' text stays text, and for the console."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(path: Path, table: pd.DataFrame) -> None:
    guarded = table.rename(columns=guard)
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            guarded.isetitem(place, table.iloc[:, place].astype(object).map(guard))
    write_text(path, guarded.to_csv(index=False, lineterminator="\n"))


def read_csv(path: Path, text: Sequence[str] = ()) -> pd.DataFrame:
    """A table that `write_csv` wrote, with the named columns as the text that they were."""
    try:
        table = pd.read_csv(
            path, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=""
        )
    except (OSError, ValueError) as error:
        raise GsiqaError(f"Cannot read {path}: {error}") from error
    return table.assign(**{name: table[name].fillna("").map(unguard) for name in text})


def as_text(table: pd.DataFrame) -> str:
    """Aligned columns: text to the left, numbers to the right, a dash for what is undefined."""
    columns = []
    for name, values in table.items():
        cells = [str(name), *map(_shown, values)]
        align = str.rjust if pd.api.types.is_numeric_dtype(values) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _shown(value: object) -> str:
    if pd.isna(value):
        return "-"
    return f"{value:.4f}" if isinstance(value, float) else str(value)
