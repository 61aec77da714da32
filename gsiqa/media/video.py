"""Video files, frame-exact, through PyAV or decord. No file stays open between calls."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from PIL import Image
lazy import decord

from gsiqa.errors import require_extra
from gsiqa.media.base import Frame, Preparation
from gsiqa.media.image import prepared
from gsiqa.media.video_index import opened_video, read_index, unreadable


class PyAvVideo:
    def __init__(self, path: Path, preparation: Preparation, threads: int = 1) -> None:
        self.path, self.preparation, self.threads = path, preparation, threads
        self.index = read_index(path)

    def __len__(self) -> int:
        return self.index.length

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        converter = VideoReformatter()
        return (self.pixels(frame, converter) for frame in self.decoded(indices))

    def decoded(self, indices: Sequence[int]) -> Iterator[av.VideoFrame]:
        times = self.index.times
        wanted = np.asarray(indices) if times is None else times[list(indices)]
        with opened_video(self.path) as (container, stream):
            stream.codec_context.thread_count = self.threads
            stream.codec_context.thread_type = "AUTO"
            if times is None:
                decoded = enumerate(container.decode(stream))
            else:
                decoded = ((f.pts, f) for f in self._decode(container, stream, wanted))  # type: ignore[assignment]
            size = None
            for index, mark in zip(indices, wanted, strict=True):
                found, frame = next(((at, f) for at, f in decoded if at >= mark), (None, None))
                if frame is None or found != mark or frame.is_corrupt:
                    raise unreadable(self.path, f"frame {index} is missing or damaged")
                if (size := size or (frame.width, frame.height)) != (frame.width, frame.height):
                    raise unreadable(self.path, f"its size changes before frame {index}")
                yield frame

    def _decode(
        self, container: InputContainer, stream: VideoStream, wanted: np.ndarray
    ) -> Iterator[av.VideoFrame]:
        """Read forward, and give the decoder only the packets that the wanted frames rest on."""
        needed, wanted_times = self.index.packets_for(wanted), set(wanted.tolist())
        restarts = {k for k in self.index.keyframes.tolist() if k and not needed[k - 1]}
        last, codec = np.flatnonzero(needed)[-1], stream.codec_context
        packets = (packet for packet in container.demux(stream) if packet.size)
        for position, packet in zip(range(last + 1), packets, strict=False):
            if not needed[position] or (packet.is_disposable and packet.pts not in wanted_times):
                continue
            if position in restarts and codec.is_open:
                yield from codec.decode(None)
                codec.flush_buffers()
            yield from codec.decode(packet)
        yield from codec.decode(None)

    def is_plain(self, frame: av.VideoFrame) -> bool:
        """Whether `pixels` changes nothing but the colour space."""
        return not (frame.rotation or _has_alpha(frame) or self.preparation.resize)

    def pixels(self, frame: av.VideoFrame, converter: VideoReformatter) -> Frame:
        alpha = _has_alpha(frame)
        # More threads would leave a pool behind that deadlocks processes forked later.
        pixels: np.ndarray = converter.reformat(
            frame, format="rgba" if alpha else "rgb24", threads=1
        ).to_ndarray()
        if turns := round(frame.rotation / 90) % 4:
            pixels = np.ascontiguousarray(np.rot90(pixels, turns))
        if alpha:
            return prepared(Image.fromarray(pixels), self.preparation)
        return self.preparation.resized(pixels)


def _has_alpha(frame: av.VideoFrame) -> bool:
    return any(component.is_alpha for component in frame.format.components)


class DecordVideo(PyAvVideo):
    """Reads forward only: decord's seeks give wrong frames near x265's keyframes."""

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        require_extra("decord", "data.reader=decord, on x86-64 Linux or Windows,", "decord")
        try:
            reader = decord.VideoReader(str(self.path), num_threads=self.threads)
            if len(reader) != len(self):
                raise RuntimeError(f"it counts {len(reader)} frames of {len(self)}")
            position = 0
            for index in indices:
                for _ in range(index - position):
                    reader.next()
                position = index + 1
                pixels = reader.next().asnumpy()
                # decord takes the padding of narrow rotated rows for a fourth channel.
                rows = pixels.reshape(len(pixels), -1)[:, : 3 * pixels.shape[1]]
                yield self.preparation.resized(np.ascontiguousarray(rows).reshape(len(rows), -1, 3))
        except (decord.DECORDError, RuntimeError, StopIteration) as error:
            cause = str(error).strip().splitlines()[0] if str(error) else "it ended early"
            raise unreadable(self.path, f"decord failed ({cause}). Try data.reader=pyav") from error
