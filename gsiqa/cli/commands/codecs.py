"""`gsiqa codecs`."""

from typing import Annotated, Literal, Unpack

from gsiqa.cli.options import (
    Column,
    Out,
    ReadingOptions,
    Report,
    Tables,
)
from gsiqa.cli.parser import Several, option
lazy from gsiqa.api.analysis import codecs
lazy from gsiqa.cli.findings import print_findings, side_tables


def run(
    tables: Tables,
    /,
    *,
    scorer: Several[Column] = (),
    quality: Column | None = None,
    anchor: Annotated[str | None, option("METHOD")] = None,
    interpolation: Literal["pchip", "akima", "cubic"] = "pchip",
    out: Out = (),
    report: Report = (),
    **reading: Unpack[ReadingOptions],
) -> None:
    """Compare compression methods by size and quality.

    Args:
        scorer: The columns of the table of quality and size. Default: all.
        quality: What the curves are drawn by. Default: the MOS.
        anchor: Give BD-rates against this method.
        interpolation: Between the points of a curve.
        **reading: reading the tables
    """
    found = codecs(
        tables,
        quality,
        anchor,
        scorer=scorer,
        interpolation=interpolation,
        out=out,
        report=report,
        **reading,
    )
    rates = [found.drop(columns=["points", "anchor_points"])] if "bd_rate" in found else []
    print_findings(found, *side_tables(found), *rates)
