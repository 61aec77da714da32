"""The files of a run folder: their names, what they say, and that no result replaces them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

lazy import yaml

from gsiqa.errors import GsiqaError
from gsiqa.io.files import refuse_overwriting
lazy from gsiqa.io.tables.write import read_csv

CONFIG, SPLIT, PREDICTIONS, METRICS = "config.yaml", "split.csv", "predictions.csv", "metrics.csv"
HISTORY, REPORT, FAILURE = "history.csv", "report.html", "failure.txt"
_OWN = (CONFIG, SPLIT, PREDICTIONS, METRICS, HISTORY, REPORT, FAILURE, "best.ckpt", "last.ckpt")


def is_run(folder: Path) -> bool:
    """Loggers keep a config.yaml of their own, so that alone is no sign."""
    return (folder / CONFIG).is_file() and (folder / SPLIT).is_file()


def finished(folder: Path) -> bool:
    """The report is written last."""
    return (folder / REPORT).exists()


def read_failure(folder: Path) -> str:
    attempt, _, cause = (folder / FAILURE).read_text().partition("\n")
    return f"({attempt}) failed: {next(iter(cause.splitlines()), '')}"


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load((folder / CONFIG).read_text())
    except (OSError, yaml.YAMLError) as error:
        raise GsiqaError(f"Cannot read {folder / CONFIG}: {error}") from error


def validation_srcc(folder: Path) -> float | None:
    """That of the run's best epoch."""
    values = read_csv(folder / HISTORY)["val_srcc"].dropna() if (folder / HISTORY).exists() else []
    return float(max(values)) if len(values) else None


def protect(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse an output that is an input, or one of any run's own files."""
    outputs = list(outputs)
    refuse_overwriting(inputs, outputs)
    for path in outputs:
        real = Path(os.path.realpath(path))
        if real.name.casefold() in _OWN and is_run(real.parent):
            raise GsiqaError(f"{path} belongs to a run, so it will not be overwritten.")
