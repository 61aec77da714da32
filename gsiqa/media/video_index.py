"""What a video file holds, from one pass over its packets and no decoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from gsiqa.errors import GsiqaError
from gsiqa.media.base import MAX_FRAMES, MAX_PIXELS
from gsiqa.media.cache import fingerprint
from gsiqa.media.truncation import is_cut_short
from gsiqa.media.yuv import ColourTags, has_alpha

# Containers only: a playlist named .mp4 must not make FFmpeg open other files or addresses.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,yuv4mpegpipe,mpegts,mpeg,asf,flv,ogg,mxf,nut,ivf",
    "protocol_whitelist": "file",
}
_HIDES_FRAMES = ("vp8",)
"""Codecs that have packets with a time of their own and no picture."""
_GUESSES_TIMES = ("avi", "asf", "mpeg", "ogg", "mxf", "ivf")
"""Containers that need not time each frame. FFmpeg's guesses are wrong for reordered frames."""
_ALPHA_DECODERS = frozendict(vp8="libvpx", vp9="libvpx-vp9")


@dataclass(frozen=True)
class VideoIndex:
    length: int
    size: tuple[int, int]
    """Width and height, as stored."""
    tags: ColourTags | None
    """None unless its samples are YUV."""
    has_alpha: bool
    times: np.ndarray | None
    """Each frame's timestamp. None where they cannot tell frames apart: frames are then counted."""
    packet_times: np.ndarray
    keyframes: np.ndarray
    """Positions in decoding order."""

    def packets_for(self, wanted: np.ndarray) -> np.ndarray:
        """Which packets to decode for the frames at these times.

        Each starts from the last keyframe *shown* no later than it. In x265's open GOPs that is
        not always the last one *stored* before it, which is where a seek would land.
        """
        order = np.argsort(self.packet_times)
        ends = order[np.searchsorted(self.packet_times[order], wanted)]
        keys = np.searchsorted(self.packet_times[self.keyframes], wanted, side="right") - 1
        needed = np.zeros(len(self.packet_times), dtype=bool)
        for key in np.unique(keys):
            start = self.keyframes[key]
            run = slice(start, ends[keys == key].max() + 1)
            needed[run] |= self.packet_times[run] >= self.packet_times[start]
        return needed


@contextmanager
def opened_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file and its video stream. Any failure to read it becomes a message that names it."""
    try:
        if not path.stat().st_size:
            raise unreadable(path, "it is empty")
        with av.open(f"file:{path}", options=_OPTIONS) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, VideoStream) or stream.codec_context is None:
                raise unreadable(path, "it has no video stream that FFmpeg can decode")
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise unreadable(
                    path, f"its frames have more than {MAX_PIXELS // 10**6} megapixels"
                )
            stream.codec_context.thread_count = 1
            yield container, stream
    except av.FFmpegError as error:
        raise unreadable(
            path, f"it is truncated, damaged or no video ({error.strerror})"
        ) from error
    except (OSError, ValueError) as error:
        raise unreadable(path, getattr(error, "strerror", None) or str(error)) from error


def unreadable(path: Path, cause: str) -> GsiqaError:
    return GsiqaError(f"Cannot read {path}: {cause}.")


def read_index(path: Path) -> VideoIndex:
    return _read_index(path, fingerprint(path))


@lru_cache(32)
def _read_index(path: Path, state: str) -> VideoIndex:
    with opened_video(path) as (container, stream):
        packets: list[tuple[int | None, bool, bool]] = []
        damaged, end = False, 0
        for packet in container.demux(stream):
            if packet.size:
                damaged |= packet.is_corrupt
                end = (packet.pos or 0) + packet.size
                packets.append((packet.pts, packet.is_keyframe, packet.is_discard))
            if len(packets) > MAX_FRAMES:
                raise unreadable(path, f"it has more than {MAX_FRAMES:,} frames")
        if damaged or is_cut_short(path, stream, len(packets), end):
            raise unreadable(path, f"it is truncated, cut short after {len(packets)} frames")
        if not packets:
            raise unreadable(path, "it has no frames")
        stamps, is_key, is_cut = zip(*packets, strict=True)
        timed = None not in stamps and len(set(stamps)) == len(stamps) and is_key[0]
        timed &= stream.codec_context.name not in _HIDES_FRAMES
        timed &= container.format.name not in _GUESSES_TIMES
        codec = stream.codec_context
        alpha = has_alpha(codec.format) or alpha_decoder(stream) is not None
        header = (codec.width, codec.height), ColourTags.of(codec), alpha

    if not timed:
        with opened_video(path) as (container, stream):
            length = sum(1 for _ in container.decode(stream))
        index = VideoIndex(length, *header, None, np.empty(0), np.empty(0))
    else:
        packet_times = np.array(stamps)
        # Not shown: what an edit list cuts, and what a cut left before the first keyframe.
        times = np.sort(packet_times[~np.array(is_cut) & (packet_times >= packet_times[0])])
        index = VideoIndex(len(times), *header, times, packet_times, np.flatnonzero(is_key))
    if not index.length:
        raise unreadable(path, "it has no frames")
    return index


def alpha_decoder(stream: VideoStream) -> str | None:
    """WebM keeps alpha beside the picture, where only libvpx looks for it."""
    stated = {key.lower(): value for key, value in stream.metadata.items()}.get("alpha_mode")
    return _ALPHA_DECODERS.get(stream.codec_context.name) if stated == "1" else None
