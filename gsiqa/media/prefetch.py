"""Decode pictures in threads, ahead of use, and remember the last few for the next scorer."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from gsiqa.media.base import Pixels
from gsiqa.media.image import decode_image


@contextmanager
def prefetching(threads: int, capacity: int) -> Iterator[Callable[[Path], Future[Pixels]]]:
    with ThreadPoolExecutor(threads) as pool:
        yield lru_cache(capacity)(lambda file: pool.submit(decode_image, file))
