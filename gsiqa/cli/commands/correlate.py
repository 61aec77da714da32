"""`gsiqa correlate`."""

from typing import Literal, Unpack

from gsiqa.cli.options import Column, Out, ReadingOptions, Report, Tables
from gsiqa.cli.parser import Repeated, Several
lazy from gsiqa.api.analysis import correlate
lazy from gsiqa.cli.findings import print_findings

SHOWN = ["scorer", "subset", "n", "srcc", "srcc_low", "srcc_high", "plcc", "krcc"]
SHOWN += ["plcc_fitted", "rmse", "srcc_within_scene", "note"]


def run(
    tables: Tables,
    /,
    *,
    scorer: Several[Column] = (),
    by: Repeated[Column] = (),
    paper: Literal["ieval15k", "vbench"] | None = None,
    out: Out = (),
    report: Report = (),
    **reading: Unpack[ReadingOptions],
) -> None:
    """Measure how scores agree with human labels.

    Args:
        scorer: The columns of scores. Default: all.
        by: Break the figures down by this column too.
        paper: Show its printed figures in the report.
        **reading: reading the tables
    """
    found = correlate(tables, scorer, by=by, paper=paper, out=out, report=report, **reading)
    print_findings(found, found[SHOWN])
