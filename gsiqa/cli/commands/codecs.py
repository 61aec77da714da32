"""`gsiqa codecs`."""

from typing import Any

from gsiqa.api.analysis import codecs
from gsiqa.cli.findings import print_findings, side_tables


def run(**options: Any) -> None:
    found = codecs(**options)
    rates = [found.drop(columns=["points", "anchor_points"])] if "bd_rate" in found else []
    print_findings(found, *side_tables(found), *rates)
