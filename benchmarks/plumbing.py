"""Everything around the networks: tables, images, videos and the rasteriser."""

import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from torchvision import transforms

from benchmarks.media import sample_file
from benchmarks.timing import best_of
from gsiqa.datasets import ieval15k
from gsiqa.datasets.demo.scenes import build_scene, orbit_camera
from gsiqa.datasets.splits import Split
from gsiqa.datasets.vocabulary import SCENE_SIZES
from gsiqa.media.cache import ArrayCache
from gsiqa.media.opener import Opener
from gsiqa.models.samplers.crops import Crops
from gsiqa.models.samplers.fragments import FragmentsAndResized
from gsiqa.runtime.hardware import cores
from gsiqa.splat.render import render

type Timed = Iterator[tuple[str, float]]


def measure() -> list[dict[str, object]]:
    with tempfile.TemporaryDirectory() as folder:
        timed = [*_table(Path(folder)), *_image(Path(folder)), *_video(), *_rest()]
    return [{"work": work, "seconds": seconds} for work, seconds in timed]


def _table(folder: Path) -> Timed:
    grid = product(ieval15k.GRID_METHODS, range(1, 5), range(1, 5))
    levels = [f"{method}_g{geometry}_c{colour}" for method, geometry, colour in grid]
    levels += [f"{method}_DL0{n}" for method in ieval15k.SINGLE_PARAMETER for n in range(1, 7)]
    names = [
        f"{s}_{level}_{v}.png" for s, level, v in product(list(SCENE_SIZES)[:10], levels, range(20))
    ]
    (folder / "images").mkdir()
    for name in names:
        (folder / "images" / name).touch()
    (folder / "mos.csv").write_text("name,mos\n" + "".join(f"{name},5\n" for name in names))
    yield (
        "check and split a table of 15,200 rows",
        best_of(1, lambda: Split().partitions(ieval15k.load("image", root=str(folder)))),
    )


def _image(folder: Path) -> Timed:
    path, rngs = sample_file("image"), [np.random.default_rng(seed) for seed in range(25)]
    crop = transforms.Compose([transforms.RandomCrop(224), transforms.ToTensor()])
    yield (
        "25 crops of a render: torchvision, a decode for each",
        best_of(2, lambda: [crop(Image.open(path).convert("RGB")) for _ in rngs]),
    )
    for label, cap in (("no cache", 0), ("cached", 1e9)):
        opener = Opener(cache=ArrayCache(folder / "cache", cap))
        yield (
            f"25 crops of a render: {label}",
            best_of(5, lambda opener=opener: Crops().sample(opener.open(path), rngs)),  # type: ignore[misc]
        )


def _video() -> Timed:
    path, sampler = sample_file("video"), FragmentsAndResized()
    for reader in ["pyav", "decord"][: 2 if find_spec("decord") else 1]:
        video = Opener(reader=reader, threads=cores()).open(path)  # type: ignore[arg-type]
        yield (
            f"DOVER's scoring views of a video: {reader}",
            best_of(1, lambda video=video: sampler.sample(video, [None])),  # type: ignore[misc]
        )
    video, rngs = Opener(threads=cores()).open(path), [np.random.default_rng(s) for s in range(25)]
    yield "DOVER's views for 25 epochs: one pass", best_of(1, lambda: sampler.sample(video, rngs))


def _rest() -> Timed:
    scene, camera = build_scene("market", 0), orbit_camera(0, 1558, 1038)
    yield f"render {len(scene):,} Gaussians at 1558×1038", best_of(3, lambda: render(scene, camera))
