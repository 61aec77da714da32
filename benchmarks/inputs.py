"""Every command's input, small and large."""

import shutil
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import av
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.media import sample_file
from benchmarks.study import cloud
from gsiqa.media.encode import write_x265
from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_json import write_cameras
from gsiqa.splat.files import write_ply, write_splat


@dataclass(frozen=True)
class Sizes:
    renders: int
    frames: int
    stimuli: int
    scores: int
    scenes: int
    cameras: int
    gaussians: int


SIZES = {
    "small": Sizes(1, 30, 60, 120, 5, 30, 10_000),
    "large": Sizes(250, 6000, 3000, 152_000, 100, 3000, 10_000_000),
}


def write_all(folder: Path, sizes: Sizes) -> None:
    picture = np.asarray(Image.open(sample_file("image")).convert("RGB"))
    write_renders(folder / "renders", picture, sizes.renders)
    write_renders(folder / "tenth", picture, -(-sizes.renders // 10))
    _tree(folder / "tree", picture, sizes.scenes)
    _video(folder / "video.mp4", picture, sizes.frames)
    _stimuli(folder / "study", picture, sizes)
    _scores_and_votes(folder, sizes)
    _cameras(folder / "cameras.json", sizes.cameras)
    _cameras(folder / "ten.json", 10)
    write_ply(folder / "splat.ply", cloud(sizes.gaussians))
    write_ply(folder / "tenth.ply", tenth := cloud(sizes.gaussians // 10))
    write_splat(folder / "tenth.spz", tenth)


def _spoilt(pixels: np.ndarray, step: int) -> Image.Image:
    return Image.fromarray(pixels // step * step)


def write_renders(
    folder: Path, picture: np.ndarray, count: int, size: tuple[int, int] = (1237, 822)
) -> None:
    """As 3DGS leaves them: each render has a reference of its own."""
    for name, step in (("gt", 1), ("renders", 3)):
        (folder / name).mkdir(parents=True)
        for number in range(count):
            view = picture[number % 200 :, number:][: size[1], : size[0]]
            _spoilt(view, step).save(folder / name / f"{number:05}.png", compress_level=1)


def _tree(folder: Path, picture: np.ndarray, scenes: int) -> None:
    """Small pictures, so that finding the runs and making the table are what is timed."""
    for method, scene in product(range(4), range(scenes)):
        run = folder / f"method{method}" / f"scene{scene}" / "test" / "ours_30000"
        view = picture[5 * scene :, 9 * scene :][:48, :64]
        for name, step in (("gt", 1), ("renders", method + 2)):
            (run / name).mkdir(parents=True)
            _spoilt(view, step).save(run / name / "00000.png")


def _video(path: Path, picture: np.ndarray, frames: int) -> None:
    """One second, repeated without encoding it again."""
    write_x265(path, (picture[n:, n:][:822, :1236] for n in range(30)), "superfast")
    second = shutil.move(path, path.with_stem("second"))
    with av.open(str(path), "w") as whole:
        for turn in range(frames // 30):
            with av.open(str(second)) as source:
                own = source.streams.video[0]
                stream = whole.streams.video[0] if turn else whole.add_stream_from_template(own)
                for packet in (packet for packet in source.demux(own) if packet.size):
                    shift = turn * (own.duration or 0)
                    packet.pts, packet.dts = (packet.pts or 0) + shift, (packet.dts or 0) + shift
                    packet.stream = stream
                    whole.mux(packet)


def _stimuli(folder: Path, picture: np.ndarray, sizes: Sizes) -> None:
    folder.mkdir()
    rows = []
    for number in range(sizes.stimuli):
        level, scene = divmod(number, sizes.scenes)
        view = picture[6 * scene :, 10 * scene :][:384, :512]
        _spoilt(view, level + 1).save(folder / f"{number}.png", compress_level=1)
        rows.append((f"{number}.png", f"{scene}.png", scene, 1 / (level + 1), 50 - level))
    table = pd.DataFrame(rows, columns=["path", "reference", "scene", "size_mb", "mos"])
    table.to_csv(folder / "labels.csv", index=False)


def _scores_and_votes(folder: Path, sizes: Sizes) -> None:
    rng, number = np.random.default_rng(0), np.arange(sizes.scores)
    rest, scene = np.divmod(number, sizes.scenes)
    level, method = rest % 4, rest // 4 % 6
    mos = 2 * level + rng.normal(1, 0.5, sizes.scores)
    table = pd.DataFrame({"id": number, "scene": scene, "method": method, "mos": mos})
    table["size_mb"] = 2.0**level * (1 + method / 4)
    for spread, name in enumerate(("vmaf", "dists", "psnr", "ssim", "lpips"), 1):
        table[name] = (-1 if name in ("dists", "lpips") else 1) * rng.normal(mos, spread)
    table.to_csv(folder / "scores.csv", index=False)
    ids = number.repeat(15)
    votes = rng.normal(mos[ids], 1).round().clip(0, 10)
    raters = np.tile(np.arange(15), sizes.scores) + 15 * (ids % 4)
    table = pd.DataFrame({"id": ids, "rater": raters, "vote": votes})
    table.to_csv(folder / "votes.csv", index=False)


def _cameras(path: Path, count: int) -> None:
    directions = np.random.default_rng(0).normal(size=(count, 3)) * (1, 1, 0.2)
    places = 3.5 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    cameras = (Camera.looking_at(place, (0, 0, 0), 1237, 822, 55) for place in places)
    write_cameras(path, {f"{number:05}": camera for number, camera in enumerate(cameras)})
