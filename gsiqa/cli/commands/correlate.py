"""`gsiqa correlate`."""

from typing import Any

from gsiqa.api.analysis import correlate
from gsiqa.cli.findings import print_findings

SHOWN = ["scorer", "subset", "n", "srcc", "srcc_low", "srcc_high", "plcc", "krcc"]
SHOWN += ["plcc_fitted", "rmse", "srcc_within_scene", "note"]


def run(**options: Any) -> None:
    found = correlate(**options)
    print_findings(found, found[SHOWN])
