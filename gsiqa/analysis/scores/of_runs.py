"""What a run's files say about its predictions, beyond their scores."""

from pathlib import Path

import pandas as pd

from gsiqa.analysis.scores.table import SEEN_ROWS, SHARED_SCENES
from gsiqa.datasets.columns import LOWER_IS_BETTER
from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.io.tables.read import read_table


def is_run_on_dmos(rows: pd.DataFrame, name: str) -> bool:
    if "label_direction" not in rows:
        return False
    falls = rows["label_direction"] == LOWER_IS_BETTER
    if falls.any() and "mos" in rows and (rises := ~falls & rows["mos"].notna()).any():
        raise GsiqaError(
            f"{name}: the label is a DMOS in row {falls.idxmax()} and a MOS in row "
            f"{rises.idxmax()}, and the two cannot be pooled. Analyse each alone."
        )
    return bool(falls.any())


def flags_of_run(source: Path | pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """What a run's `metrics.csv` knows against its predictions, and they do not show."""
    if not isinstance(source, Path) or source.name != run_files.PREDICTIONS:
        return {}
    if not (metrics := source.with_name(run_files.METRICS)).is_file():
        return {}
    rows = read_table(metrics, ("scorer", "note")).cells.to_dict("records")
    return {
        row.get("scorer", ""): tuple(
            f for f in (SEEN_ROWS, SHARED_SCENES) if f in row.get("note", "")
        )
        for row in rows
    }
