"""Files of the two benchmarks' sizes, made once and kept in the cache."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from gsiqa.datasets.demo.scenes import build_scene, orbit_camera
from gsiqa.io.files import atomic_write, cache_root
from gsiqa.media.base import Frame, Kind
from gsiqa.media.encode import write_x265
from gsiqa.splat.render import render, to_bytes

FRAMES = 600


def sample_file(kind: Kind) -> Path:
    """A 1558×1038 PNG, or 600 frames of 1236×822 in x265; or BENCH_IMAGE or BENCH_VIDEO."""
    if own := os.environ.get(f"BENCH_{kind.upper()}"):
        return Path(own).absolute()
    path = cache_root() / "bench" / ("render.png" if kind == "image" else "pan.mp4")
    if not path.exists():
        picture = _picture()
        if kind == "image":
            with atomic_write(path) as file:
                Image.fromarray(picture).save(file, "PNG")
        else:
            write_x265(path, pan(picture), preset="superfast")
    return path


def pan(picture: Frame) -> Iterator[Frame]:
    """With new grain in every frame, without which the video would be trivial to decode."""
    rng, dimmed = np.random.default_rng(0), picture.clip(max=250)
    grain = rng.integers(6, size=(*picture.shape[:2], 1), dtype=np.uint8).repeat(3, axis=2)
    for turn in np.linspace(0, 2 * np.pi, FRAMES):
        top, left = int(100 + 100 * np.sin(turn)), int(150 + 150 * np.cos(turn))
        y, x = rng.integers(200, size=2)
        yield dimmed[top : top + 822, left : left + 1236] + grain[y : y + 822, x : x + 1236]


def write_table(folder: Path, kind: Kind, training_rows: int) -> Path:
    """A label table over copies of the sample file."""
    source = sample_file(kind)
    lines = ["path,mos,scene,partition"]
    for row, partition in enumerate(["val", "test", *["train"] * training_rows]):
        (folder / f"{row}{source.suffix}").write_bytes(source.read_bytes())
        lines.append(f"{row}{source.suffix},{row % 7},{row},{partition}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder / "labels.csv"


def _picture() -> Frame:
    picture = render(build_scene("market", 0), orbit_camera(0, 1558, 1038))
    # Renders of photographs have fine grain, which is what makes them slow to decode.
    return to_bytes(picture + np.random.default_rng(0).normal(0, 0.008, picture.shape))
