"""Video files, frame-exact, through PyAV or decord. No file stays open between calls."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import VideoReformatter
lazy import decord

from gsiqa.errors import require_extra
from gsiqa.media.base import Pixels
from gsiqa.media.filters import upright
from gsiqa.media.video_index import alpha_decoder, opened_video, read_index, unreadable
from gsiqa.media.yuv import ColourTags, to_rgb


class PyAvVideo:
    def __init__(self, path: Path, threads: int = 1, tags: ColourTags | None = None) -> None:
        """`tags` overrule the file's own."""
        self.path, self.threads, self.index = path, threads, read_index(path)
        self.tags = tags or self.index.tags

    def __len__(self) -> int:
        return self.index.length

    def frames(self, indices: Sequence[int]) -> Iterator[Pixels]:
        converter = VideoReformatter()
        return (self.pixels(frame, converter) for frame in self.decoded(indices))

    def pixels(self, frame: av.VideoFrame, converter: VideoReformatter) -> Pixels:
        try:
            return to_rgb(frame, converter)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise unreadable(self.path, str(error)) from error

    def decoded(self, indices: Sequence[int]) -> Iterator[av.VideoFrame]:
        """The file's own samples, upright and with every colour tag set."""
        times = self.index.times
        wanted = np.asarray(indices) if times is None else times[list(indices)]
        with opened_video(self.path) as (container, stream):
            codec = stream.codec_context
            if name := alpha_decoder(stream):
                codec = av.Codec(name, "r").create("video")
            codec.thread_count, codec.thread_type = self.threads, "AUTO"
            packets = (packet for packet in container.demux(stream) if packet.size)
            if times is None:
                decoded = enumerate(_decode_all(codec, packets))
            else:
                decoded = ((f.pts, f) for f in self._decode(codec, packets, wanted))  # type: ignore[assignment]
            size = turn = None
            for index, mark in zip(indices, wanted, strict=True):
                found, frame = next(((at, f) for at, f in decoded if at >= mark), (None, None))
                if frame is None or found != mark or frame.is_corrupt:
                    raise unreadable(self.path, f"frame {index} is missing or damaged")
                if self.tags:
                    self.tags.mark(frame)
                if size is None:
                    size, turn = (frame.width, frame.height), upright(frame)
                if size != (frame.width, frame.height):
                    raise unreadable(self.path, f"its size changes before frame {index}")
                if turn:
                    turn.vpush(frame)
                yield turn.vpull() if turn else frame

    def _decode(
        self, codec: VideoCodecContext, packets: Iterator[Packet], wanted: np.ndarray
    ) -> Iterator[av.VideoFrame]:
        """Read forward, and give the decoder only the packets that the wanted frames rest on."""
        needed, wanted_times = self.index.packets_for(wanted), set(wanted.tolist())
        restarts = {k for k in self.index.keyframes.tolist() if k and not needed[k - 1]}
        for position, packet in zip(range(np.flatnonzero(needed)[-1] + 1), packets, strict=False):
            if not needed[position] or (packet.is_disposable and packet.pts not in wanted_times):
                continue
            if position in restarts and codec.is_open:
                yield from codec.decode(None)
                codec.flush_buffers()
            yield from codec.decode(packet)
        yield from codec.decode(None)


def _decode_all(codec: VideoCodecContext, packets: Iterator[Packet]) -> Iterator[av.VideoFrame]:
    for packet in packets:
        yield from codec.decode(packet)
    yield from codec.decode(None)


class DecordVideo(PyAvVideo):
    """Reads forward only: decord's seeks give wrong frames near x265's keyframes.

    It hands out nothing but its own RGB, which is too dark for YUV, and knows no alpha or mirror
    tags. PyAV reads such files in its place, so that the choice of a reader changes no score.
    """

    def frames(self, indices: Sequence[int]) -> Iterator[Pixels]:
        require_extra("decord", "data.reader=decord, on x86-64 Linux or Windows,", "decord")
        with opened_video(self.path) as (container, stream):
            first = next(container.decode(stream))
            exact = first.format.name in ("gbrp", "bgr0", "rgb24", "bgr24") and not upright(first)
        return self._read(indices) if exact else super().frames(indices)

    def _read(self, indices: Sequence[int]) -> Iterator[Pixels]:
        try:
            reader = decord.VideoReader(str(self.path), num_threads=self.threads)
            if len(reader) != len(self):
                raise RuntimeError(f"it counts {len(reader)} frames of {len(self)}")
            position = 0
            for index in indices:
                for _ in range(index - position):
                    reader.next()
                position = index + 1
                yield reader.next().asnumpy()
        except (decord.DECORDError, RuntimeError, StopIteration) as error:
            cause = str(error).strip().splitlines()[0] if str(error) else "it ended early"
            raise unreadable(self.path, f"decord failed ({cause}). Try data.reader=pyav") from error
