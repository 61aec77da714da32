"""Print what an analysis returned."""

import pandas as pd

from gsiqa.io.tables.write import as_text


def print_findings(found: pd.DataFrame, *shown: pd.DataFrame) -> None:
    """Its facts and notes, then the tables without their empty columns, then its reports."""
    lines = [*found.attrs["facts"].items(), *(("Note", note) for note in found.attrs["notes"])]
    width = max((len(name) for name, _ in lines), default=0) + 2
    parts = ["\n".join(f"{name + ':':<{width}}{text}" for name, text in lines)]
    parts += [as_text(part.loc[:, part.ne("").any() & part.notna().any()]) for part in shown]
    print(*parts, *(f"Report: {path}" for path in found.attrs.get("reports", ())), sep="\n\n")


def side_tables(found: pd.DataFrame) -> list[pd.DataFrame]:
    return list(map(pd.DataFrame, found.attrs["tables"].values()))
