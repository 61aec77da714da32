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

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.files import cache_root
from gsiqa.media.base import Frame
from gsiqa.media.encode import RATE, write_vp9
from gsiqa.media.image import opened_image
from gsiqa.media.opener import Opener, kind_of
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


@dataclass(frozen=True)
class Pairs:
    opener: Opener

    def picture(self, item: Item) -> bytes:
        buffer = io.BytesIO()
        Image.fromarray(next(self._frames(item))).save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()

    def video(self, item: Item) -> Path:
        name = digest(VERSION, self.opener.key(item.reference), self.opener.key(item.path))
        path = cache_root() / "rating" / f"{name}.webm"
        if not path.exists():
            write_vp9(path, self._frames(item), _rate(item.path))
        return path

    def seconds(self, item: Item) -> float:
        if kind_of(item.path) == "image":
            return 0
        return float(len(self.opener.open(item.path)) / _rate(item.path))

    def prepare(self, items: Sequence[Item]) -> None:
        """Find every fault, and encode every video, before a rater sits down."""
        shape = cache(self._shape)
        faults = []
        for item in progress(items, "Checking the stimuli", len(items)):
            try:
                if shape(item.path) != shape(item.reference):
                    faults.append(f"{item.id}: {shape(item.path)}, against {shape(item.reference)}")
            except GsiqaError as error:
                faults.append(str(error))
        if faults:
            title = "Stimuli that cannot be shown beside their reference"
            raise GsiqaError(listing(title, list(dict.fromkeys(faults))))
        videos = {(i.path, i.reference): i for i in items if kind_of(i.path) == "video"}
        encoded = in_threads(self.video, videos.values())
        list(progress(encoded, "Encoding videos for the browser", len(videos)))

    def _shape(self, path: Path) -> str:
        if kind_of(path) == "image":
            with opened_image(path) as image:
                image.verify()
                return f"{image.width}×{image.height}"
        media = self.opener.open(path)
        height, width = next(media.frames([0])).shape[:2]
        return f"{len(media)} frames of {width}×{height}"

    def _frames(self, item: Item) -> Iterator[Frame]:
        sides = [self.opener.open(path) for path in (item.reference, item.path)]
        for left, right in zip(*(side.frames(range(len(side))) for side in sides), strict=True):
            if left.shape != right.shape:
                raise GsiqaError(f"{item.path} is not the size of {item.reference}.")
            yield np.hstack([left, np.full((len(left), GAP, 3), SURROUND, np.uint8), right])


def _rate(path: Path) -> Fraction:
    if path.is_dir():
        return RATE
    with opened_video(path) as (_, stream):
        rate = stream.guessed_rate or RATE
        return Fraction(rate.numerator, rate.denominator)
