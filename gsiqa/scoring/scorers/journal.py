"""Finished rows on disk, written so that an interruption loses at most the last."""

import json
import time
from contextlib import suppress
from typing import Any

from gsiqa.io.files import cache_root
from gsiqa.runtime.seeds import digest

KEPT_SECONDS = 30 * 24 * 3600


class Journal:
    """One line for each row. A cache that cannot be written costs only time."""

    def __init__(self, job: str) -> None:
        self.path = cache_root() / "jobs" / f"{job}.jsonl"
        self.rows: dict[str, Any] = {}
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                checksum, _, text = line.decode(errors="replace").partition(" ")
                # A kill may have cut a line short.
                if checksum == digest(text):
                    self.rows.update(json.loads(text))
            self.path.touch()

    def add(self, key: str, row: Any) -> None:
        text = json.dumps({key: row})
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write(f"\n{digest(text)} {text}")

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()


def discard_unused() -> None:
    for path in (cache_root() / "jobs").glob("*.jsonl"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()
