"""A study's slow steps at the benchmarks' sizes."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import clocked
from gsiqa.datasets.demo.scenes import build_scene, orbit_camera
from gsiqa.media.encode import write_x265
from gsiqa.media.opener import Opener
from gsiqa.runtime.hardware import cores
from gsiqa.splat import coded
from gsiqa.splat.camera import Camera
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat, write_ply
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.render import render, to_bytes
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.plan import Item

SIZE = (1237, 822)
CAMERA = Camera.looking_at((3.5, 0, 0), (0, 0, 0), *SIZE, fov_degrees=55)
FRAMES = 30

type Row = dict[str, object]


def cloud(count: int, most_opacity: float = 1) -> Gaussians:
    """Degree 3, nearly all in view, with a median reach of 7 pixels and a heavy tail."""
    rng = np.random.default_rng(0)
    return Gaussians(
        rng.uniform(-1, 1, (count, 3)) * (1, 1.5, 1),
        np.exp(rng.normal(-5.3, 1, (count, 3))),
        rng.normal(size=(count, 4)),
        rng.beta(0.5, 0.8, count) * most_opacity,
        0.2 * rng.standard_normal((count, 16, 3), np.float32),
    )


def timed(step: str, work: Callable[[], object], repeats: int = 1) -> Row:
    seconds, cpu_seconds = clocked(work, repeats)
    return {"step": step, "seconds": seconds, "cpu_seconds": cpu_seconds}


def drawing(folder: Path) -> Iterator[Row]:
    render(cloud(10), CAMERA)
    for count, opacity in ((250_000, 1), (10**6, 1), (10**6, 0.1), (4 * 10**6, 1)):
        work = partial(render, cloud(count, opacity), CAMERA, threads=cores())
        # So faint that no pixel closes, and every Gaussian is blended.
        row = timed(f"draw {count:,} Gaussians" + ", all faint" * (opacity < 1), work, repeats=5)
        tracemalloc.start()
        work()
        yield row | {"extra_mb": tracemalloc.get_traced_memory()[1] / 1e6}
        tracemalloc.stop()


def coding(folder: Path) -> Iterator[Row]:
    write_ply(folder / "a.ply", gaussians := cloud(10**6))
    yield timed("read a PLY of 1,000,000", lambda: read_splat(folder / "a.ply"), repeats=3)

    def encode() -> None:
        coded.write(folder / "a.gsvq", Codec(gaussians).encode(Setting(0.1, 4096, 4096)))

    yield timed("encode it at the default level", encode)


def videos(folder: Path) -> Iterator[Row]:
    scene, path = build_scene("market", 0), folder / "a.mp4"
    frames = [to_bytes(render(scene, orbit_camera(i / 600, *SIZE))) for i in range(FRAMES)]
    yield timed(f"x265, {FRAMES} frames", lambda: write_x265(path, frames, threads=cores()))
    copy = partial(Pairs(Opener()).video, Item("", "", path, path, ""))
    row = timed("their pair for the browser", copy)
    sides = [np.array(list(Opener().open(p).frames(range(FRAMES)))) for p in (path, copy())]
    error = np.square(sides[0].astype(np.float32) - sides[1][:, :, : SIZE[0]]).mean()
    yield row | {"psnr": 10 * np.log10(255**2 / error), "file_mb": copy().stat().st_size / 1e6}
    copy().unlink()


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        return [row for step in (drawing, coding, videos) for row in step(Path(scratch))]
