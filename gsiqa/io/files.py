"""Where cached files live, and writes that are whole or absent."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from gsiqa.errors import GsiqaError

PARTIAL_SUFFIX = ".partial"


def cache_root() -> Path:
    return Path(os.environ.get("GSIQA_CACHE") or user_cache_path("gsiqa")).expanduser().resolve()


def unpacked_root() -> Path:
    """Each folder in it is named after the state of its archive, so a path alone tells a file."""
    return cache_root() / "unpacked"


@contextmanager
def atomic_write(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename: a kill or a full disk leaves the old file as it was.

    `durable` also survives a power cut, which is too slow to pay for cache entries.
    """
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(path)
            if durable:
                _sync_folder(path.parent)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise GsiqaError(f"Cannot write {path}: {error.strerror or error}.") from error


def _sync_folder(folder: Path) -> None:
    """A rename is on the disk only once its folder is. Windows cannot open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))


@contextmanager
def locked(path: Path, if_busy: str | None = None) -> Iterator[None]:
    """Be the one process that makes `path`: wait for another, or else stop with `if_busy`.

    A killed holder leaves no stale lock.
    """
    lock = FileLock(path.with_name(f"{path.name}.lock"), blocking=if_busy is None)
    try:
        lock.acquire()
    except Timeout:
        raise GsiqaError(if_busy) from None
    except OSError as error:
        hint = " GSIQA_CACHE=DIR moves the cache." * path.is_relative_to(cache_root())
        raise GsiqaError(f"Cannot write in {path.parent}: {error.strerror}.{hint}") from error
    try:
        yield
    finally:
        lock.release()


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    read = [path for path in inputs if os.path.isfile(path)]  # noqa: PTH113 (any text may come)
    for path in filter(Path.is_file, outputs):
        if any(map(path.samefile, read)):
            raise GsiqaError(f"{path} is being read, so it will not be overwritten.")
