"""How well each scorer agrees with the labels."""

from collections.abc import Sequence

import pandas as pd

from gsiqa.analysis.findings import Findings, directions_of
from gsiqa.analysis.scores.table import ScoreTable

MOST_GROUPS, MOST_UNUSED_SHOWN = 50, 6


def correlate_scorers(table: ScoreTable, by: Sequence[str] = (), chosen: bool = False) -> Findings:
    """`chosen` says that the user named the scorers, and need not hear of the other columns."""
    notes, usual = list(table.notes), []
    for column in ("method", "view", "iteration"):
        if 1 < (count := table.rows[column].nunique()) <= MOST_GROUPS:
            usual.append(column)
        elif count > MOST_GROUPS and column not in by:
            notes.append(f"{column} has {count} values; --by {column} gives figures for each.")
    metrics = table.measure(list(dict.fromkeys([*usual, *by])))
    facts = {"Data": table.describe(), "Labels": table.label_name, **directions_of(table)}
    if table.unused and not chosen:
        rest = len(table.unused) - MOST_UNUSED_SHOWN
        shown = ", ".join(table.unused[:MOST_UNUSED_SHOWN])
        facts["Not scores"] = shown + f" and {rest} more" * (rest > 0)
    notes += _cautions(table, metrics[metrics["subset"] == "all"])
    return Findings(f"Agreement with the {table.label_name}", metrics, facts, notes)


def _cautions(table: ScoreTable, overall: pd.DataFrame) -> list[str]:
    notes = []
    if backwards := list(overall["scorer"][overall["srcc"] < 0]):
        notes.append(f"Against the declared direction, and so negative: {', '.join(backwards)}.")
    if overall["missing"].any():
        notes.append(
            "Some rows lack a score or a label. Each scorer is measured on the rows that it has; "
            "gsiqa compare uses those that two have in common."
        )
    if (table.rows["id"] != "").all() and table.rows["id"].duplicated().any():
        again = pd.concat([table.rows, table.scores], axis=1).duplicated()
        notes += [f"Rows that repeat an earlier one count again; see {again.idxmax()}."] * int(
            again.any()
        )
    return notes
