"""Frames for metrics: as RGB, and for VMAF as the video itself stores them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from gsiqa.media.base import Frame, Media
from gsiqa.media.video import PyAvVideo


class Shot:
    """One frame. Each of its two forms is made only if it is asked for."""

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


def shots(media: Media, indices: Sequence[int]) -> Iterator[Shot]:
    if type(media) is not PyAvVideo:
        for pixels in media.frames(indices):
            yield Shot(partial(np.asarray, pixels))
        return
    converter = VideoReformatter()
    for frame in media.decoded(indices):
        yield Shot(
            partial(media.pixels, frame, converter), frame if media.is_plain(frame) else None
        )
