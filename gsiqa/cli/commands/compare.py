"""`gsiqa compare`."""

from typing import Literal, Unpack

from gsiqa.cli.options import Column, Out, ReadingOptions, Report, Tables
from gsiqa.cli.parser import Several
lazy from gsiqa.api.analysis import compare
lazy from gsiqa.cli.findings import print_findings, side_tables

SHOWN = ["a", "b", "difference", "low", "high", "verdict", "p_corrected", "n"]
SHOWN += ["p1401_plcc_fitted_p", "p1401_rmse_p"]
MOST_PAIRS_SHOWN = 45


def run(
    tables: Tables,
    /,
    *,
    scorer: Several[Column] = (),
    statistic: Literal["srcc", "plcc", "krcc", "srcc_within_scene"] = "srcc",
    out: Out = (),
    report: Report = (),
    **reading: Unpack[ReadingOptions],
) -> None:
    """Test whether one scorer is better than another.

    Args:
        scorer: Two or more columns. Default: all.
        statistic: What is compared.
        **reading: reading the tables
    """
    found = compare(tables, scorer, statistic=statistic, out=out, report=report, **reading)
    shown = side_tables(found)
    if shown and len(found) > MOST_PAIRS_SHOWN:
        found.attrs["notes"].append(f"--out and --report give all {len(found):,} pairs.")
    else:
        shown.insert(0, found[SHOWN])
    print_findings(found, *shown)
