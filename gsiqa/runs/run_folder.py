"""Make and claim a run's folder, so that no two runs ever write to one."""

import itertools
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.io.files import PARTIAL_SUFFIX, locked, write_text
lazy from gsiqa.runtime.distributed import on_first_rank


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


@contextmanager
def claimed(output_dir: str | None, name: str, resuming: bool = False) -> Iterator[Path]:
    """The folder, the same on every rank, locked until the run ends or dies."""
    with ExitStack() as stack:

        def claim() -> Path:
            folder = Path(output_dir).expanduser() if output_dir else new_folder(name)
            stack.enter_context(
                locked(folder / ".run", f"Another run is still writing to {folder}.")
            )
            if not resuming:
                refuse_if_used(output_dir)
            for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink()
            return folder

        yield on_first_rank(claim)


def refuse_if_used(output_dir: str | None) -> None:
    folder = Path(output_dir or "").expanduser()
    if output_dir and folder.is_dir() and any(p.name[0] != "." for p in folder.iterdir()):
        unfinished = (folder / run_files.CONFIG).exists() and not run_files.finished(folder)
        hint = f", or go on with resume={folder / 'last.ckpt'}" if unfinished else ""
        raise GsiqaError(
            f"{folder} is not empty, and a run never overwrites. Choose another output_dir{hint}."
        )


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, GsiqaError) else f"{type(error).__name__}: {error}"


def write_failure(folder: Path, attempt: str, error: Exception) -> None:
    """A line for what was tried, then the cause, then a traceback if the fault is ours."""
    details = [] if isinstance(error, GsiqaError) else traceback.format_exception(error)
    write_text(folder / run_files.FAILURE, f"{attempt}\n{cause_of(error)}\n{''.join(details)}")
