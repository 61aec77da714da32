"""Render the demo data into the cache, once."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image
from threadpoolctl import threadpool_limits

from gsiqa.datasets.demo.labels import Picture, computed_score
from gsiqa.datasets.demo.levels import DEFAULT, compress_all_levels
from gsiqa.datasets.demo.scenes import THEMES, build_scene, orbit_camera
from gsiqa.errors import GsiqaError
from gsiqa.files import atomic_write, cache_root, locked
from gsiqa.hardware import cores
from gsiqa.manifest import COMPUTED, subset_of
from gsiqa.progress import progress
from gsiqa.splat.render import render, to_bytes
from gsiqa.tables.write import write_csv

VERSION = 1
"""Part of the folder's name. Raise it when a change alters the pixels or the labels."""
WIDTH, HEIGHT = 320, 240


@dataclass(frozen=True)
class DemoSettings:
    scenes: int
    views: int
    seed: int

    def __post_init__(self) -> None:
        if not (1 <= self.scenes <= len(THEMES) and 1 <= self.views <= 100):
            raise GsiqaError(f"The demo has 1 to {len(THEMES)} scenes, of 1 to 100 views each.")

    @property
    def folder(self) -> Path:
        name = f"v{VERSION}-images-{self.scenes}x{self.views}-seed{self.seed}"
        return cache_root() / "demo" / name


def ensure_built(settings: DemoSettings) -> Path:
    """The label table. It is written last, so a folder without it is an unfinished one."""
    folder = settings.folder
    labels = folder / "labels.csv"
    with locked(folder):
        if not labels.exists():
            shutil.rmtree(folder, ignore_errors=True)
            names = list(THEMES)[: settings.scenes]
            with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
                scenes = pool.map(partial(_write_scene, settings), names)
                bar = progress(scenes, "Rendering the demo data", len(names))
                rows = [row for scene in bar for row in scene]
            write_csv(labels, pd.DataFrame(rows))
    return labels


def _write_scene(settings: DemoSettings, name: str) -> list[dict[str, Any]]:
    scene = build_scene(name, settings.seed)
    models = list(compress_all_levels(scene, name, settings.seed))
    rows = []
    for view in range(settings.views):
        camera = orbit_camera(view / settings.views, WIDTH, HEIGHT)
        reference, reference_name = to_bytes(render(scene, camera)), f"{name}/reference_v{view}.png"
        _save(settings.folder / reference_name, reference)
        for model in models:
            picture = to_bytes(render(model.gaussians, camera))
            picture_name = f"{name}/g{model.geometry_level}_c{model.color_level}_v{view}.png"
            _save(settings.folder / picture_name, picture)
            rows.append(
                {
                    "path": picture_name,
                    "reference": reference_name,
                    "scene": name,
                    "method": "prune+vq",
                    "geometry_level": model.geometry_level,
                    "color_level": model.color_level,
                    "subset": subset_of(
                        model.geometry_level < DEFAULT, model.color_level < DEFAULT
                    ),
                    "size_mb": round(model.size_mb, 4),
                    "mos": round(computed_score(picture, reference), 4),
                    "label_source": COMPUTED,
                }
            )
    return rows


def _save(path: Path, picture: Picture) -> None:
    with atomic_write(path, durable=False) as file:
        Image.fromarray(picture).save(file, "PNG", compress_level=1)
