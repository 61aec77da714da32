"""Write pictures and videos."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av
from av.video.reformatter import ChromaLocation, ColorPrimaries, ColorRange, ColorTrc
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.media.base import Frame
from gsiqa.media.yuv import BT601

RATE = Fraction(30)


def write_png(path: Path, frame: Frame) -> None:
    with atomic_write(path, durable=False) as file:
        Image.fromarray(frame).save(file, "PNG", compress_level=1)


def write_x265(
    path: Path, frames: Iterable[Frame], preset: str = "medium", threads: int = 1
) -> None:
    """As the 3DGS-VBench paper does: a constant rate factor of 10, and 30 frames a second."""
    # With one thread the output does not depend on the machine, and callers encode side by side.
    pools = "none" if threads == 1 else threads
    settings = f"log-level=none:pools={pools}:frame-threads=1"
    start = list(islice(frames := iter(frames), 3))
    # With B-frames on, x265 leaves the timestamps of a shorter video uninitialised.
    settings += ":bframes=0" * (len(start) < 3)
    options = {"crf": "10", "preset": preset, "x265-params": settings}
    _write(path, chain(start, frames), "mp4", "libx265", options, RATE, subsample=True)


def write_vp9(path: Path, frames: Iterable[Frame], rate: Fraction) -> None:
    """A near-lossless 4:4:4 copy for browsers, few of which play x265."""
    options = {"crf": "4", "b": "0", "deadline": "realtime", "cpu-used": "7", "tile-columns": "3"}
    _write(path, frames, "webm", "libvpx-vp9", options, rate, subsample=False)


def _write(
    path: Path,
    frames: Iterable[Frame],
    container_format: str,
    codec: str,
    options: Mapping[str, str],
    rate: Fraction,
    subsample: bool,
) -> None:
    first = next(frames := iter(frames))
    height, width = first.shape[:2]
    # x265 refuses a lower picture, and corrupts its memory on a narrower one.
    if codec == "libx265" and (width < 64 or height < 16):
        raise GsiqaError(f"Cannot write {path}: a video is at least 64×16, not {width}×{height}.")
    with atomic_write(path, durable=False) as file, av.open(file, "w", container_format) as output:
        stream = output.add_stream(codec, rate=rate, options=dict(options))
        assert isinstance(stream, av.VideoStream)
        coder = stream.codec_context
        coder.height, coder.width = height, width
        # 4:2:0 cannot hold an odd size.
        coder.pix_fmt = "yuv420p" if subsample and not (height | width) % 2 else "yuv444p"
        # FFmpeg converts RGB so. Without tags, players
        # guess BT.709 for a large picture, and shift its colours.
        coder.colorspace, coder.color_range = BT601, ColorRange.MPEG
        coder.chroma_sample_location = ChromaLocation.CENTER
        coder.color_primaries, coder.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        for pixels in chain([first], frames):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            output.mux(stream.encode(frame.reformat(format=coder.pix_fmt, threads=1)))
        output.mux(stream.encode(None))
