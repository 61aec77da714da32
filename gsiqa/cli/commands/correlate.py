"""`gsiqa correlate`."""

from typing import Any

import pandas as pd

from gsiqa.analysis.evaluation import metrics_table
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.cli.commands.verdict import Options, directions_of, flags_of, size_of
lazy from gsiqa.report import verdicts

SHOWN = ["scorer", "subset", "n", "srcc", "srcc_low", "srcc_high", "plcc", "krcc"]
SHOWN += ["plcc_fitted", "rmse", "srcc_within_scene", "note"]
MOST_GROUPS = 50


def run(by: list[str], paper: str | None, **shared: Any) -> None:
    options = Options(**shared)
    table = options.read(by=by)
    notes, usual = list(table.notes), []
    for column in ("method", "view"):
        if 1 < (count := table.rows[column].nunique()) <= MOST_GROUPS:
            usual.append(column)
        elif count > MOST_GROUPS and column not in by:
            notes.append(f"{column} has {count} values; --by {column} gives figures for each.")
    groups = list(dict.fromkeys([*usual, *by]))
    metrics = metrics_table(table.rows, table.turned(), flags_of(table), groups)
    facts = {"Data": size_of(table), "Labels": table.label_name, **directions_of(table)}
    if table.unused and not options.scorer:
        more = f" and {len(table.unused) - 6} more" * (len(table.unused) > 6)
        facts["Not scores"] = ", ".join(table.unused[:6]) + more

    def sections() -> list:

        return verdicts.correlation(table, metrics, paper)

    options.publish(
        f"Agreement with the {table.label_name}",
        facts,
        [*notes, *_warnings(table, metrics[metrics["subset"] == "all"])],
        [metrics[SHOWN]],
        metrics,
        sections,
    )


def _warnings(table: ScoreTable, overall: pd.DataFrame) -> list[str]:
    notes = []
    if backwards := list(overall["scorer"][overall["srcc"] < 0]):
        notes.append(f"Against the declared direction, and so negative: {', '.join(backwards)}.")
    if overall["missing"].any():
        notes.append(
            "Some rows lack a score or a label. Each scorer is measured on the rows that it has; "
            "gsiqa compare uses those that two have in common."
        )
    if (table.rows["id"] != "").all() and (again := _repeated(table)).any():
        notes.append(f"Rows that repeat an earlier one count again; see {again.idxmax()}.")
    return notes


def _repeated(table: ScoreTable) -> pd.Series:
    return pd.concat([table.rows, table.scores], axis=1).duplicated()
