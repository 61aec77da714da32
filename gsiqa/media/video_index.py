"""What a video file holds, from one pass over its packets and no decoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from gsiqa.errors import GsiqaError
from gsiqa.media.base import MAX_FRAMES, MAX_PIXELS

# Containers only: a playlist named .mp4 must not make FFmpeg open other files or addresses.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,yuv4mpegpipe,mpegts",
    "protocol_whitelist": "file",
}
_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
"""How a Matroska or WebM file starts, and the element that holds all the rest."""
_HIDES_FRAMES = ("vp8",)
"""Codecs that have packets with a time of their own and no picture."""


@dataclass(frozen=True)
class VideoIndex:
    length: int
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
    with opened_video(path) as (container, stream):
        packets: list[tuple[int | None, bool, bool]] = []
        damaged = False
        for packet in container.demux(stream):
            if packet.size:
                damaged |= packet.is_corrupt
                packets.append((packet.pts, packet.is_keyframe, packet.is_discard))
            if len(packets) > MAX_FRAMES:
                raise unreadable(path, f"it has more than {MAX_FRAMES:,} frames")
        # A cut file demuxes without complaint, so it is held against what its header promises.
        if damaged or _promised_bytes(path, stream) > path.stat().st_size:
            raise unreadable(path, f"it is truncated after {len(packets)} frames")
        if not packets:
            raise unreadable(path, "it has no frames")
        stamps, is_key, is_cut = zip(*packets, strict=True)
        timed = None not in stamps and len(set(stamps)) == len(stamps) and is_key[0]
        # AVI has no presentation times, and FFmpeg's guesses are wrong for reordered frames.
        timed &= stream.codec_context.name not in _HIDES_FRAMES and container.format.name != "avi"

    if not timed:
        with opened_video(path) as (container, stream):
            length = sum(1 for _ in container.decode(stream))
        index = VideoIndex(length, None, np.empty(0), np.empty(0))
    else:
        packet_times = np.array(stamps)
        # Not shown: what an edit list cuts, and what a cut left before the first keyframe.
        times = np.sort(packet_times[~np.array(is_cut) & (packet_times >= packet_times[0])])
        index = VideoIndex(len(times), times, packet_times, np.flatnonzero(is_key))
    if not index.length:
        raise unreadable(path, "it has no frames")
    return index


def _promised_bytes(path: Path, stream: VideoStream) -> int:
    with path.open("rb") as file:
        head = file.read(128)
    if head.startswith(b"RIFF"):
        size = int.from_bytes(head[4:8], "little")
        return 0 if size == 0xFFFFFFFF else size
    if head.startswith(_EBML) and (start := head.find(_SEGMENT) + 4) >= 4:
        # A length's leading zeros say how long it is itself. All ones means that it is unknown.
        width = 9 - head[start].bit_length()
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(head[start : start + width], "big") & unknown
        return 0 if size == unknown else start + width + size
    if count := len(stream.index_entries):
        last = stream.index_entries[count - 1]
        return last.pos + last.size
    return 0
