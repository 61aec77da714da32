"""Reference and render as one picture or one video.

One file keeps two videos in step, frame for frame. It is made from the pixels that scorers see,
so it carries no name, metadata or colour profile of the originals.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.files import cache_root
from gsiqa.media.base import Frame
from gsiqa.media.encode import RATE, write_vp9
from gsiqa.media.image import opened_image
from gsiqa.media.opener import Opener
from gsiqa.media.sources import kind_of
from gsiqa.media.video_index import opened_video
from gsiqa.runtime.hardware import in_threads
from gsiqa.runtime.progress import progress
from gsiqa.runtime.seeds import digest
from gsiqa.study.rating.plan import Item

VERSION = 1
"""Part of a cached video's name. Raise it when a change alters the pixels."""
GAP = 16
SURROUND = 128
"""The page's grey."""
CONTROLS, LEAST_WIDTH = 150, 1024
"""The height of the page around a pair at 100% scaling, in a window at least so wide."""


class _Shape(NamedTuple):
    width: int
    height: int
    frames: int | None = None

    def __str__(self) -> str:
        return f"{self.frames} frames of " * bool(self.frames) + f"{self.width}×{self.height}"


@dataclass(frozen=True)
class Pairs:
    opener: Opener

    def picture(self, item: Item) -> bytes:
        buffer = io.BytesIO()
        Image.fromarray(next(self._frames(item))).save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()

    def video(self, item: Item) -> Path:
        path = cache_root() / "rating" / f"{self.key(item)}.webm"
        if not path.exists():
            write_vp9(path, self._frames(item), _rate(item.path))
        return path

    def key(self, item: Item) -> str:
        """Names the pair's pixels, and says nothing of its files."""
        return digest(VERSION, self.opener.key(item.stimulus), item.path == item.reference)

    def seconds(self, item: Item) -> float:
        if kind_of(item.path) == "image":
            return 0
        return float(len(self.opener.open(item.path)) / _rate(item.path))

    def prepare(self, items: Sequence[Item]) -> list[tuple[int, int]]:
        """Find every fault, and encode every video, before a rater sits down.

        Gives the width and height of the window that each pair needs.
        """
        shape = cache(self._shape)
        faults, windows = [], {}
        for item in progress(items, "Checking the stimuli", len(items)):
            try:
                own, other = shape(item.path), shape(item.reference)
                if own == other:
                    self.opener.readings(item.stimulus)
                    width = max(2 * own.width + GAP, LEAST_WIDTH)
                    windows[item.path, item.reference] = width, own.height + CONTROLS
                else:
                    faults.append(f"{item.id}: {own}, against {other}")
            except GsiqaError as error:
                faults.append(str(error))
        if faults:
            title = "Stimuli that cannot be shown beside their reference"
            raise GsiqaError(listing(title, list(dict.fromkeys(faults))))
        videos = {(i.path, i.reference): i for i in items if kind_of(i.path) == "video"}
        encoded = in_threads(self.video, videos.values())
        list(progress(encoded, "Encoding videos for the browser", len(videos)))
        return list(windows.values())

    def _shape(self, path: Path) -> _Shape:
        if kind_of(path) == "image":
            with opened_image(path) as image:
                image.verify()
            if "exif" not in image.info and image.format != "TIFF":
                return _Shape(*image.size)
        # Only decoding tells which way up a picture with EXIF tags is.
        media = self.opener.open(path)
        height, width = next(media.frames([0])).shape[:2]
        return _Shape(width, height, len(media) if kind_of(path) == "video" else None)

    def _frames(self, item: Item) -> Iterator[Frame]:
        pair = self.opener.pair(item.stimulus)
        for both in pair.frames(range(len(pair))):
            reference, gap = both[..., 3:], np.full((len(both), GAP, 3), SURROUND, np.uint8)
            rated = reference if item.path == item.reference else both[..., :3]
            yield np.hstack([reference, gap, rated])


def _rate(path: Path) -> Fraction:
    if path.is_dir():
        return RATE
    with opened_video(path) as (_, stream):
        rate = stream.guessed_rate or RATE
        return Fraction(rate.numerator, rate.denominator)
