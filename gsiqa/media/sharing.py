"""What the scorers of one job share when they open files."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from gsiqa.media.base import Frame, Preparation
from gsiqa.media.image import read_image


class RecentImages:
    """Decodes in threads, ahead of use, and remembers the last few for the next scorer."""

    def __init__(self, pool: ThreadPoolExecutor, capacity: int) -> None:
        @lru_cache(capacity)
        def decoding(file: Path, background: str) -> Future[Frame]:
            return pool.submit(read_image, file, Preparation(background=background))

        self._decoding = decoding

    def start(self, files: Iterable[Path], background: str) -> None:
        for file in files:
            self._decoding(file, background)

    def read(self, file: Path, background: str) -> Frame:
        return self._decoding(file, background).result()


@contextmanager
def recent_images(threads: int, capacity: int) -> Iterator[RecentImages]:
    with ThreadPoolExecutor(threads) as pool:
        yield RecentImages(pool, capacity)


@dataclass(frozen=True)
class Sharing:
    recent: RecentImages | None = None
    framed_on: Mapping[Path, Path] = field(default_factory=dict)
    """For a splat, the one whose cameras it is seen through."""

    def image(self, file: Path, background: str) -> Frame:
        if self.recent:
            return self.recent.read(file, background)
        return read_image(file, Preparation(background=background))


NOTHING_SHARED = Sharing()
