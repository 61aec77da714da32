"""Claim a run's folder, so that no two runs ever write to one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gsiqa.runtime import distributed
from gsiqa.runs import run_folder
from gsiqa.errors import GsiqaError
from gsiqa.io.files import PARTIAL_SUFFIX
from gsiqa.io.files import locked


@contextmanager
def claimed(output_dir: str | None, name: str, resuming: bool = False) -> Iterator[Path]:
    """The folder, the same on every rank, locked until the run ends or dies."""
    with ExitStack() as stack:

        def claim() -> Path:
            folder = Path(output_dir).expanduser() if output_dir else run_folder.new_folder(name)
            stack.enter_context(
                locked(folder / ".run", f"Another run is still writing to {folder}.")
            )
            if not resuming:
                refuse_if_used(output_dir)
            for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink()
            return folder

        yield distributed.on_first_rank(claim)


def refuse_if_used(output_dir: str | None) -> None:
    folder = Path(output_dir or "").expanduser()
    if output_dir and folder.is_dir() and any(p.name[0] != "." for p in folder.iterdir()):
        unfinished = (folder / run_folder.CONFIG).exists() and not run_folder.finished(folder)
        hint = f", or go on with resume={folder / 'last.ckpt'}" if unfinished else ""
        raise GsiqaError(
            f"{folder} is not empty, and a run never overwrites. Choose another output_dir{hint}."
        )
