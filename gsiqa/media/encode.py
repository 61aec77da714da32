"""Write a video as the 3DGS-VBench paper does: x265 at a constant rate factor of 10, 30 fps."""

from collections.abc import Iterable
from pathlib import Path

import av

from gsiqa.files import atomic_write
from gsiqa.media.base import Frame


def write_x265(path: Path, frames: Iterable[Frame], preset: str = "medium") -> None:
    # One thread: the output then does not depend on the machine, and callers encode side by side.
    options = {
        "crf": "10",
        "preset": preset,
        "x265-params": "log-level=none:pools=none:frame-threads=1",
    }
    with atomic_write(path, durable=False) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx265", rate=30, options=options)
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.height, stream.width = pixels.shape[:2]
                # 4:2:0 cannot hold an odd size.
                stream.pix_fmt = "yuv444p" if (stream.height | stream.width) % 2 else "yuv420p"
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            container.mux(stream.encode(frame.reformat(format=stream.pix_fmt, threads=1)))
        container.mux(stream.encode(None))
