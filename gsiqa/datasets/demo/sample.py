"""Files to try each command on: two splats, a tree of methods' outputs, and a label table."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gsiqa.datasets.demo.build import DemoSettings, ensure_built
from gsiqa.datasets.demo.scenes import THEMES, build_scene, orbit_camera
from gsiqa.errors import GsiqaError
from gsiqa.media.encode import write_png
from gsiqa.runtime.hardware import in_threads
from gsiqa.runtime.progress import progress
from gsiqa.splat.camera_json import write_cameras
from gsiqa.splat.files import write_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.quantise import significance, survivors
from gsiqa.splat.render import render, to_bytes

SCENES = list(THEMES)[:6]
"""A verdict needs five."""
METHODS: dict[str, Callable[[Gaussians], Gaussians]] = {
    "baseline": lambda scene: _pruned(scene, 0.2),
    "matte": lambda scene: _pruned(scene, 0.2).with_degree(0),
    "pruned": lambda scene: _pruned(scene, 0.5),
}
CAMERAS, HELD_OUT_EVERY = 16, 8


def write_sample(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GsiqaError(f"{folder} is in use. Name a new or empty folder.")
    scene = build_scene(SCENES[0], seed=0)
    write_splat(folder / "full.ply", scene)
    write_splat(folder / "web.spz", _pruned(scene, 0.3), degree=1)
    runs = in_threads(partial(_write_runs, folder / "output"), SCENES)
    list(progress(runs, "Rendering", len(SCENES)))
    labels = ensure_built(DemoSettings("image", len(SCENES), views=1, seed=0))
    shutil.copytree(labels.parent, folder / "ratings")


def _write_runs(output: Path, name: str) -> None:
    """As the original 3DGS leaves them. Views of the whole scene stand in for photographs."""
    scene = build_scene(name, seed=0)
    test_first = sorted(range(CAMERAS), key=lambda number: number % HELD_OUT_EVERY != 0)
    cameras = {f"{number:03}": orbit_camera(number / CAMERAS, 240, 180) for number in test_first}
    tested = list(cameras.values())[: CAMERAS // HELD_OUT_EVERY]
    photographs = [to_bytes(render(scene, camera)) for camera in tested]
    for method, reconstructed in METHODS.items():
        run, model = output / method / name, reconstructed(scene)
        write_splat(run / "point_cloud/iteration_30000/point_cloud.ply", model)
        write_cameras(run / "cameras.json", cameras)
        for number, camera in enumerate(tested):
            pictures = {"renders": to_bytes(render(model, camera)), "gt": photographs[number]}
            for kind, picture in pictures.items():
                write_png(run / f"test/ours_30000/{kind}/{number:05}.png", picture)


def _pruned(scene: Gaussians, share: float) -> Gaussians:
    return scene.take(survivors(significance(scene), share))
