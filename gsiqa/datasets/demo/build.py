"""Render the demo data into the cache, once."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from gsiqa.datasets.codec_levels import OWN_CODEC
from gsiqa.datasets.demo.labels import Picture, computed_score
from gsiqa.datasets.demo.levels import DEFAULT, compress_all_levels
from gsiqa.datasets.demo.scenes import THEMES, build_scene, orbit_camera
from gsiqa.errors import GsiqaError
from gsiqa.io.files import cache_root, locked
from gsiqa.io.tables.write import write_csv
from gsiqa.manifest import COMPUTED, subset_of
from gsiqa.media.base import Kind
from gsiqa.media.encode import write_png, write_x265
from gsiqa.runtime.hardware import in_threads
from gsiqa.runtime.progress import progress
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.render import render, to_bytes

VERSION = 1
"""Part of the folder's name. Raise it when a change alters the pixels or the labels."""
SIZES = {"image": (320, 240), "video": (192, 144)}
ORBIT_FRAMES = 32
ORBIT_TURN = 1 / 8
"""The share of a circuit that one video covers."""
LABEL_EVERY = 8


@dataclass(frozen=True)
class DemoSettings:
    kind: Kind
    scenes: int
    views: int
    """Cameras for images; orbits for videos."""
    seed: int

    def __post_init__(self) -> None:
        if not (1 <= self.scenes <= len(THEMES) and 1 <= self.views <= 100):
            raise GsiqaError(f"The demo has 1 to {len(THEMES)} scenes, of 1 to 100 views each.")

    @property
    def folder(self) -> Path:
        name = f"v{VERSION}-{self.kind}s-{self.scenes}x{self.views}-seed{self.seed}"
        return cache_root() / "demo" / name

    def cameras(self, view: int) -> list[Camera]:
        frames = ORBIT_FRAMES if self.kind == "video" else 1
        turns = view / self.views + ORBIT_TURN * np.arange(frames) / frames
        return [orbit_camera(turn, *SIZES[self.kind]) for turn in turns]


def ensure_built(settings: DemoSettings) -> Path:
    """The label table. It is written last, so a folder without it is an unfinished one."""
    folder = settings.folder
    labels = folder / "labels.csv"
    with locked(folder):
        if not labels.exists():
            shutil.rmtree(folder, ignore_errors=True)
            names = list(THEMES)[: settings.scenes]
            scenes = in_threads(partial(_write_scene, settings), names)
            bar = progress(scenes, "Rendering the demo data", len(names))
            rows = [row for scene in bar for row in scene]
            write_csv(labels, pd.DataFrame(rows))
    return labels


def _write_scene(settings: DemoSettings, name: str) -> list[dict[str, Any]]:
    scene = build_scene(name, settings.seed)
    models = list(compress_all_levels(scene, name, settings.seed))
    rows = []
    for view in range(settings.views):
        cameras = settings.cameras(view)
        reference, reference_name = _shoot(settings, scene, cameras, f"{name}/reference_v{view}")
        for model in models:
            stem = f"{name}/g{model.geometry_level}_c{model.color_level}_v{view}"
            frames, file_name = _shoot(settings, model.gaussians, cameras, stem)
            scores = map(
                computed_score, frames[::LABEL_EVERY], reference[::LABEL_EVERY], strict=False
            )
            rows.append(
                {
                    "path": file_name,
                    "reference": reference_name,
                    "scene": name,
                    "method": OWN_CODEC,
                    "geometry_level": model.geometry_level,
                    "color_level": model.color_level,
                    "subset": subset_of(
                        model.geometry_level < DEFAULT, model.color_level < DEFAULT
                    ),
                    "size_mb": round(model.size_mb, 4),
                    "mos": round(fmean(scores), 4),
                    "label_source": COMPUTED,
                }
            )
    return rows


def _shoot(
    settings: DemoSettings, gaussians: Gaussians, cameras: list[Camera], stem: str
) -> tuple[list[Picture], str]:
    """Render and save. Gives the frames and the file's name."""
    frames = [to_bytes(render(gaussians, camera)) for camera in cameras]
    if settings.kind == "video":
        write_x265(settings.folder / f"{stem}.mp4", frames, preset="superfast")
        return frames, f"{stem}.mp4"
    write_png(settings.folder / f"{stem}.png", frames[0])
    return frames, f"{stem}.png"
