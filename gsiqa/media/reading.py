"""How one file is read, and its frames once that is done."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from gsiqa.errors import GsiqaError
from gsiqa.media.background import unknown_background
from gsiqa.media.base import Frame, InMemory, Media, Pixels, Preparation, on_background
from gsiqa.media.image import naming_faults
from gsiqa.media.side_by_side import SideBySide
from gsiqa.media.video import PyAvVideo
from gsiqa.media.yuv import ColourTags


@dataclass(frozen=True)
class Reading:
    """One side of a stimulus, with all that its pixels depend on."""

    source: Path | InMemory
    background: str | None = None
    """None where it is not known, which is a fault once something is transparent."""
    mask: Path | None = None
    part: tuple[SideBySide, int] | None = None
    """Of a picture that holds both: how they lie, and 0 for the reference or 1 for the render."""
    tags: ColourTags | None = None
    """For a video, in place of its own."""
    framed_on: Path | None = None
    """For a splat, the one whose cameras it is seen through."""

    def __str__(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else "this array"


@dataclass(frozen=True)
class Prepared:
    """Decoded frames on their background, then masked, then resized."""

    decoded: Media
    reading: Reading
    preparation: Preparation
    mask: Pixels | None = None

    def __len__(self) -> int:
        return len(self.decoded)

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        return map(self.finished, self.decoded.frames(indices))

    def finished(self, pixels: Pixels) -> Frame:
        if pixels.shape[2] == 4:
            if self.reading.background is None:
                raise unknown_background(self.reading)
            pixels = on_background(pixels, self.reading.background)
        if self.mask is not None:
            if self.mask.shape[:2] != pixels.shape[:2]:
                raise GsiqaError(f"The mask {self.reading.mask} is not the size of {self.reading}.")
            pixels = ((pixels * self.mask[..., :1].astype(np.uint16) + 127) // 255).astype(np.uint8)
        with naming_faults(self.reading):
            return self.preparation.resized(pixels)


class LazyFrame:
    """One frame as RGB, and for VMAF as its video stores it. Each is made only if asked for."""

    def __init__(self, pixels: Callable[[], Frame], stored: av.VideoFrame | None = None) -> None:
        self._pixels, self._stored = pixels, stored

    @cached_property
    def pixels(self) -> Frame:
        return self._pixels()

    @cached_property
    def stored(self) -> av.VideoFrame:
        if self._stored is not None:
            return self._stored
        return av.VideoFrame.from_ndarray(np.ascontiguousarray(self.pixels), format="rgb24")

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        if self._stored is not None:
            return self._stored.width, self._stored.height
        return self.pixels.shape[1], self.pixels.shape[0]


def lazy_frames(media: Media, indices: Sequence[int]) -> Iterator[LazyFrame]:
    match media:
        case Prepared(PyAvVideo() as video, mask=None) if not (
            video.index.has_alpha or media.preparation.resize
        ):
            converter = VideoReformatter()
            for frame in video.decoded(indices):
                yield LazyFrame(partial(video.pixels, frame, converter), frame)
        case _:
            for pixels in media.frames(indices):
                yield LazyFrame(partial(np.asarray, pixels))
