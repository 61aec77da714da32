"""Print what an analysis returned."""

from collections.abc import Container

import pandas as pd

from gsiqa.io.tables.write import as_text


def print_findings(found: pd.DataFrame, *shown: pd.DataFrame) -> None:
    """Its conclusion, facts and notes, the tables without their empty columns, and its reports."""
    lines = [*found.attrs["facts"].items(), *(("Note", note) for note in found.attrs["notes"])]
    width = max((len(name) for name, _ in lines), default=0) + 2
    parts = list(filter(None, [found.attrs["conclusion"]]))
    parts.append("\n".join(f"{name + ':':<{width}}{text}" for name, text in lines))
    parts += [as_text(part.loc[:, part.ne("").any() & part.notna().any()]) for part in shown]
    print(*parts, *(f"Report: {path}" for path in found.attrs.get("reports", ())), sep="\n\n")


def side_tables(found: pd.DataFrame, but: Container[str] = ()) -> list[pd.DataFrame]:
    return [pd.DataFrame(each) for name, each in found.attrs["tables"].items() if name not in but]
