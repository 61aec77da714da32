"""A capped store of decoded arrays on disk, safe for several processes and runs at once."""

import io
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock
from xxhash import xxh3_64_digest

from gsiqa.errors import GsiqaError
from gsiqa.io.files import PARTIAL_SUFFIX, atomic_write
from gsiqa.runtime.seeds import digest

SPARE_DISK_BYTES = 4 * 10**9
"""Never filled by the cache, so that checkpoints can still be written."""
STALE_PARTIAL_SECONDS = 3600
CHECKSUM_BYTES = 8
"""They end each file, where NumPy does not look."""


def fingerprint(path: Path) -> str:
    """Changes whenever the file does, even when a copy restores its modification time."""
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        stats = [file.stat() for file in files]
    except OSError as error:
        raise GsiqaError(f"Cannot read {path}: {error.strerror}.") from error
    return digest(path, *((s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in stats))


class ArrayCache:
    """Arrays by key. Any entry may be absent; one that fails its checksum counts as absent.

    When it is full, entries unused since this cache was opened make way. Those in use stay:
    training reads in cycles, and would always want next what it had just evicted.
    """

    def __init__(self, folder: Path, cap_bytes: float) -> None:
        self.folder, self.cap_bytes = folder, cap_bytes
        self._opened = time.time()
        self._smallest_refused = float("inf")

    def get(self, key: str) -> np.ndarray | None:
        if not self.cap_bytes:
            return None
        path = self._path(key)
        with suppress(OSError, ValueError):
            self._mark_used(path)
            stored = np.memmap(path, mode="r").data
            if xxh3_64_digest(stored[:-CHECKSUM_BYTES]) == stored[-CHECKSUM_BYTES:]:
                return np.load(path, mmap_mode="r")
        return None

    def put(self, key: str, array: np.ndarray) -> None:
        """Store the array if there is room. A cache that cannot be written only costs time."""
        if array.nbytes > self.cap_bytes or array.nbytes >= self._smallest_refused:
            return
        with suppress(OSError, GsiqaError):
            if self._reserve(array.nbytes + np.lib.format.ARRAY_ALIGN * 2 + CHECKSUM_BYTES):
                with atomic_write(self._path(key), durable=False) as file:
                    stored = io.BytesIO()
                    np.save(stored, array)
                    file.write(stored.getbuffer())
                    file.write(xxh3_64_digest(stored.getbuffer()))
                self._mark_used(self._path(key))
            else:
                self._smallest_refused = array.nbytes

    def discard(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()
            self._smallest_refused = float("inf")

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npy"

    def _mark_used(self, path: Path) -> None:
        # The file system's own clock runs a few milliseconds behind the one `_opened` is from.
        os.utime(path, (time.time(),) * 2)

    def _reserve(self, size: int) -> bool:
        """Count `size` in the shared ledger. It can overstate, so it is recounted when full."""
        self.folder.mkdir(parents=True, exist_ok=True)
        ledger = self.folder / "bytes"
        with FileLock(self.folder / "lock"):
            noted = ledger.read_text() if ledger.exists() else ""
            used = int(noted) if noted.isdigit() else None
            if used is None or used + size > self.cap_bytes:
                used = self._evict_down_to(0.9 * self.cap_bytes - size)
            room = min(
                self.cap_bytes - used, shutil.disk_usage(self.folder).free - SPARE_DISK_BYTES
            )
            ledger.write_text(str(used + size if size <= room else used))
        return size <= room

    def _evict_down_to(self, target: float) -> int:
        entries = []
        for path in self.folder.iterdir():
            if path.suffix in (".npy", PARTIAL_SUFFIX):
                with suppress(FileNotFoundError):
                    stat = path.stat()
                    entries.append((stat.st_mtime, stat.st_size, path))
        used = sum(size for _, size, _ in entries)
        for last_use, size, path in sorted(entries):
            if path.suffix == PARTIAL_SUFFIX:
                evict = last_use < time.time() - STALE_PARTIAL_SECONDS
            else:
                evict = used > target and last_use < self._opened
            if evict:
                path.unlink(missing_ok=True)
                used -= size
        return used
