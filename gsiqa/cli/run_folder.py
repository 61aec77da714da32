"""Claim a run's folder, so that no two runs ever write to one."""

import itertools
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gsiqa import distributed
from gsiqa.errors import GsiqaError
from gsiqa.files import PARTIAL_SUFFIX

CONFIG, SPLIT, PREDICTIONS, METRICS = "config.yaml", "split.csv", "predictions.csv", "metrics.csv"
REPORT, FAILURE = "report.html", "failure.txt"


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise GsiqaError(f"output_dir={folder} is a file.")
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        hint = (
            f", or go on with resume={folder / 'last.ckpt'}"
            if (folder / "last.ckpt").exists()
            else ""
        )
        raise GsiqaError(
            f"{folder} is not empty, and a run never overwrites. Choose another output_dir{hint}."
        )


@contextmanager
def claimed(output_dir: str | None, name: str, resuming: bool = False) -> Iterator[Path]:
    """The folder, the same on every rank, locked until the run ends or dies."""
    with ExitStack() as stack:

        def claim() -> Path:
            try:
                folder = Path(output_dir).expanduser() if output_dir else _new_folder(name)
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(folder / ".lock", timeout=0))
            except Timeout:
                raise GsiqaError(f"Another run is still writing to {folder}.") from None
            except OSError as error:
                raise GsiqaError(f"Cannot make {error.filename}: {error.strerror}.") from error
            if not resuming:
                refuse_if_used(folder)
            for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink()
            return folder

        yield distributed.on_first_rank(claim)


def _new_folder(name: str) -> Path:
    stem = f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{name}"
    for attempt in itertools.count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}_{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
    raise AssertionError
