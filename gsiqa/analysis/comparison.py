"""Which of several scorers agrees better with one label."""

import numpy as np
import pandas as pd

from gsiqa.analysis.findings import Findings, directions_of
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.analysis.stats import paired
from gsiqa.analysis.stats.jackknife import MIN_SCENES
from gsiqa.analysis.stats.p1401 import p1401
from gsiqa.analysis.stats.standings import significance_matrix, standings
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.typeset import abridged, number


def of_one_label(table: ScoreTable, chosen: bool) -> ScoreTable:
    """Scorers of different labels answer different questions. Unless `chosen`, the main one's."""
    first, *others = table.by_label()
    if not others:
        return first
    names = ", ".join(name for other in others for name in other.scores)
    if chosen:
        raise GsiqaError(
            f"{names} and {', '.join(first.scores)} predict different labels. Name scorers of one."
        )
    return first.noting(f"Left out, since they predict other labels: {names}.")


def compare_scorers(table: ScoreTable, statistic: str) -> Findings:
    if statistic not in paired.STATISTICS:
        raise unknown("statistic", statistic, paired.STATISTICS)
    if len(table.scorers) < 2:
        raise GsiqaError(
            f"A comparison needs two scorers, and there is only {table.scorers[0]}. "
            "Name each with --scorer, or add another table."
        )
    turned, ci95 = table.turned(), table.rows["ci95"].to_numpy()
    pairs = paired.compare(turned, table.labels, table.scenes, statistic)
    pairs = pairs.join(p1401(pairs, turned, table.labels, None if np.isnan(ci95).all() else ci95))

    notes = list(table.notes)
    if pairs["missing"].any():
        notes.append(
            "Each pair is compared on the rows that both have, which leaves out up to "
            f"{pairs['missing'].max():,}."
        )
    if (pairs["verdict"] == paired.TOO_FEW_SCENES).any():
        notes.append(f"A verdict needs {MIN_SCENES} scenes. More rows of the same do not help.")
    notes.append("The P.1401 tests take rows as independent, and so find differences too readily.")
    test = f"{statistic} of a less that of b, paired over scenes, Holm-corrected, 5% level"
    ranked = len(table.scorers) > 2 and pairs["p"].count()
    return Findings(
        f"Which scorer agrees better with the {table.label_name}",
        pairs,
        {"Data": table.describe(), **directions_of(table), "Test": test},
        notes,
        {"standings": standings(pairs, statistic)} if ranked else {},
        _conclusion(pairs, statistic, table.label_name),
    )


def _conclusion(pairs: pd.DataFrame, statistic: str, label: str) -> str:
    name = statistic.upper().replace("_WITHIN_SCENE", " within scenes")
    if not pairs["p"].count():
        return f"No verdict on the scorers can be given ({pairs['verdict'].iloc[0]})."
    best, *_ = (ranking := standings(pairs, statistic))["scorer"]
    signs = significance_matrix(pairs).loc[best].drop(best)
    beaten, rest = (abridged(signs.index[each]) for each in (signs == 1, signs != 1))
    lead = f"{best} agrees best with the {label} ({name} {number(ranking[statistic].iloc[0], 3)})"
    if not beaten:
        return f"{lead}, but is not shown to be better than {rest}."
    return (
        f"{lead}, and is shown to be better than {beaten}" + f", but not {rest}" * bool(rest) + "."
    )
