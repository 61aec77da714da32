"""`gsiqa compare`."""

from typing import Any

from gsiqa.api.analysis import compare
from gsiqa.cli.findings import print_findings, side_tables

SHOWN = ["a", "b", "difference", "low", "high", "verdict", "p_corrected", "n"]
SHOWN += ["p1401_plcc_fitted_p", "p1401_rmse_p"]
MOST_PAIRS_SHOWN = 45


def run(**options: Any) -> None:
    found = compare(**options)
    shown = side_tables(found)
    if shown and len(found) > MOST_PAIRS_SHOWN:
        found.attrs["notes"].append(f"--out and --report give all {len(found):,} pairs.")
    else:
        shown.insert(0, found[SHOWN])
    print_findings(found, *shown)
