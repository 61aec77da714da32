"""`gsiqa table`."""

from typing import Annotated, Unpack

from gsiqa.cli.options import Column, Out, ReadingOptions, Report, TableIn, TableOut
from gsiqa.cli.parser import Repeated, Several, option
lazy from gsiqa.analysis.methods.findings import BY_SCENE, VERDICTS
lazy from gsiqa.api.table import table
lazy from gsiqa.cli.findings import print_findings, side_tables


def run(
    tables: Several[TableIn],
    /,
    *,
    scorer: Several[Column] = (),
    against: Annotated[str | None, option("METHOD")] = None,
    published: Several[TableIn] = (),
    out: Out = (),
    appendix: Repeated[TableOut] = (),
    report: Report = (),
    **reading: Unpack[ReadingOptions],
) -> None:
    """Make a paper's table of methods by data sets.

    Args:
        tables: From `gsiqa score`, or any with method, scene and scores. Also the tools'
            results.json, the compression survey's CSVs, or folders that hold either.
        scorer: The columns of scores. Default: all.
        against: Test each method against this one, scene by scene.
        published: Further tables of others' figures, to be marked as such.
        appendix: Also write each scene's figures: .csv, .md, .tex or .json.
        **reading: reading the tables
    """
    found = table(
        tables,
        scorer,
        against=against,
        published=published or None,
        out=out,
        appendix=appendix,
        report=report,
        **reading,
    )
    print_findings(found, *side_tables(found, but=(BY_SCENE, VERDICTS)))
