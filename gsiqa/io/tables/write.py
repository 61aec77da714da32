"""Write tables: as CSV in which users' text stays text, and for the console."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_P_VALUE = re.compile(r"p|p(_|, )corrected|p1401_\w+_p")
_FIGURE = re.compile(r"[+−<]?\d+(\.\d+)?|–")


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
        shown = p_text if is_p_value(name) else "{:.4f}".format
        cells = [
            "-" if pd.isna(v) else shown(v) if isinstance(v, float) else str(v) for v in values
        ]
        is_number = pd.api.types.is_numeric_dtype(values) or all(map(_FIGURE.fullmatch, cells))
        width = max(map(len, [str(name), *cells]))
        align = str.rjust if is_number else str.ljust
        columns.append([align(cell, width) for cell in (str(name), *cells)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def is_p_value(header: Hashable) -> bool:
    return bool(_P_VALUE.fullmatch(str(header[-1] if isinstance(header, tuple) else header)))


def p_text(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.4f}"
