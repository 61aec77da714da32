"""`gsiqa fuse`."""

from typing import Any

from gsiqa.api.analysis import fuse
from gsiqa.cli.findings import print_findings, side_tables

SHOWN = ["scorer", "n", "srcc", "plcc", "krcc", "srcc_mean", "srcc_low", "srcc_high"]
SHOWN += ["plcc_mean", "srcc_within_scene", "note"]


def run(**options: Any) -> None:
    found = fuse(**options)
    (pairs,) = side_tables(found)
    print_findings(found, found[found["subset"] == "all"][SHOWN], pairs.loc[:, "a":"verdict"])
