"""The files of a run folder."""

import itertools
import time
import traceback
from pathlib import Path
from typing import Any

import yaml

from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text
lazy from gsiqa.io.tables.write import read_csv

CONFIG, SPLIT, PREDICTIONS, METRICS = "config.yaml", "split.csv", "predictions.csv", "metrics.csv"
HISTORY, REPORT, FAILURE = "history.csv", "report.html", "failure.txt"


def new_folder(name: str) -> Path:
    """Made here, so that two runs started in the same second cannot both have it."""
    stem = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{name}"
    attempts = (Path("runs", stem if n == 1 else f"{stem}_{n}") for n in itertools.count(1))
    while True:
        try:
            (folder := next(attempts)).mkdir(parents=True)
        except OSError as error:
            if not folder.exists():
                raise GsiqaError(f"Cannot make {folder}: {error.strerror}.") from error
        else:
            return folder


def finished(folder: Path) -> bool:
    """The report is written last."""
    return (folder / REPORT).exists()


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, GsiqaError) else f"{type(error).__name__}: {error}"


def write_failure(folder: Path, attempt: str, error: Exception) -> None:
    """A line for what was tried, then the cause, then a traceback if the fault is ours."""
    details = [] if isinstance(error, GsiqaError) else traceback.format_exception(error)
    write_text(folder / FAILURE, f"{attempt}\n{cause_of(error)}\n{''.join(details)}")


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
