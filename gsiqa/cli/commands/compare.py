"""`gsiqa compare`."""

from typing import Any

import numpy as np

from gsiqa.analysis.stats import paired
from gsiqa.analysis.stats.bootstrap import MIN_SCENES
from gsiqa.analysis.stats.p1401 import p1401
from gsiqa.analysis.stats.standings import standings
from gsiqa.cli.commands.verdict import Options, directions_of, size_of
from gsiqa.errors import GsiqaError
lazy from gsiqa.report import verdicts

SHOWN = ["a", "b", "difference", "low", "high", "verdict", "p_corrected", "n"]
SHOWN += ["p1401_plcc_fitted_p", "p1401_rmse_p"]
MOST_PAIRS_SHOWN = 45


def run(statistic: str, **shared: Any) -> None:
    options = Options(**shared)
    table = options.read()
    if len(table.scorers) < 2:
        raise GsiqaError(
            f"A comparison needs two scorers, and there is only {table.scorers[0]}. "
            "Name each with --scorer, or add another table."
        )
    turned, ci95 = table.turned(), table.rows["ci95"].to_numpy()
    pairs = paired.compare(turned, table.labels, table.scenes, statistic)
    pairs = pairs.join(p1401(pairs, turned, table.labels, None if np.isnan(ci95).all() else ci95))

    notes, shown = list(table.notes), [pairs[SHOWN]]
    if pairs["missing"].any():
        notes.append(
            "Each pair is compared on the rows that both have, which leaves out up to "
            f"{pairs['missing'].max():,}."
        )
    if (pairs["verdict"] == paired.TOO_FEW_SCENES).any():
        notes.append(f"A verdict needs {MIN_SCENES} scenes. More rows of the same do not help.")
    notes.append("The P.1401 tests take rows as independent, and so find differences too readily.")
    if len(table.scorers) > 2 and pairs["p"].count():
        shown.append(standings(pairs, statistic))
        if len(pairs) > MOST_PAIRS_SHOWN:
            del shown[0]
            if not (options.out or options.report):
                notes.append(f"--out and --report give all {len(pairs):,} pairs.")
    test = f"{statistic} of a less that of b, paired over scenes, Holm-corrected, 5% level"

    def sections() -> list:

        return verdicts.comparison(pairs, statistic)

    options.publish(
        f"Which scorer agrees better with the {table.label_name}",
        {"Data": size_of(table), **directions_of(table), "Test": test},
        notes,
        shown,
        pairs,
        sections,
    )
