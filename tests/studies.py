"""Small data sets whose label falls with the noise in the picture, and ways to make videos."""

from fractions import Fraction

import av
import numpy as np
import pandas as pd
from PIL import Image

SUBSETS = ("geometry", "color", "mix")


def noisy(scene, level, shape):
    rng = np.random.default_rng([scene, level])
    return (rng.normal(110 + 5 * scene, 2 + 9 * level, shape)).clip(0, 255).astype(np.uint8)


def _table(folder, name_of, scenes, levels):
    rows = [
        {
            "file": name_of(scene, level),
            "scene": f"scene{scene}",
            "subset": SUBSETS[level % 3],
            "mos": 90 - 9 * level + scene / 10,
        }
        for scene in range(scenes)
        for level in range(levels)
    ]
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    return folder / "labels.csv"


def write_image_study(folder):
    """Five scenes of nine rows, so every partition is odd and two ranks cannot share it evenly."""

    def write(scene, level):
        Image.fromarray(noisy(scene, level, (72, 80, 3))).save(folder / f"s{scene}_{level}.png")
        return f"s{scene}_{level}.png"

    return _table(folder, write, scenes=5, levels=9)


def write_video_study(folder):
    def write(scene, level):
        frames = noisy(scene, 2 * level, (8 + 4 * level, 72, 80, 3))
        write_video(folder / f"s{scene}_{level}.mkv", frames, "ffv1", "bgr0")
        return f"s{scene}_{level}.mkv"

    return _table(folder, write, scenes=3, levels=4)


def write_samples(path, frames, pix_fmt, codec="ffv1", **tags):
    """Each frame as its planes, stored unchanged. `tags` are the codec's, such as `colorspace`."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=30, options={"qp": "0"} if "264" in codec else {})
        height, width = frames[0][0].shape
        for name, value in {"height": height, "width": width, "pix_fmt": pix_fmt, **tags}.items():
            setattr(stream.codec_context, name, value)
        for planes in frames:
            frame = av.VideoFrame(width, height, pix_fmt)
            dtype = np.uint8 if frame.format.components[0].bits == 8 else np.uint16
            for plane, values in zip(frame.planes, planes, strict=True):
                np.frombuffer(plane, dtype).reshape(plane.height, -1)[:, : plane.width] = values
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def write_video(
    path, frames, codec, pix_fmt, options=None, times=None, muxer=None, full_range=False, **turn
):
    options = dict(options or {})
    if codec == "libx265":
        options["x265-params"] = f"log-level=none:{options.get('x265-params', '')}".rstrip(":")
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=30, options=options)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pix_fmt
        if full_range:
            stream.codec_context.color_range = 2
        if turn:
            stream.set_display_rotation(**turn)
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgba" if pixels.shape[2] == 4 else "rgb24")
            frame = frame.reformat(
                format=pix_fmt, dst_color_range=2 if full_range else None, threads=1
            )
            frame.pts, frame.time_base = number if times is None else times[number], Fraction(1, 30)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
