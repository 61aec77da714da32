"""The views of a model that comes with cameras: the user's, or those of its training run."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.coverage import mismatch
from gsiqa.splat.files import say_once
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.run_cameras import run_cameras
from gsiqa.splat.training_run import run_of

SHAKE = 0.04
"""Of the distance to the model."""


def check_same_world(splat: Path, gaussians: Gaussians, given: CameraSet) -> None:
    if cause := mismatch(gaussians, list(given.cameras.values())):
        raise GsiqaError(
            f"The cameras of {given.path} do not fit {splat}: {cause}. Are both in the same "
            "world coordinates?"
        )


def own_cameras(splat: Path, gaussians: Gaussians) -> CameraSet | None:
    """Those of the run that the splat lies in."""
    run, whole = run_of(splat), splat.absolute()
    if run.nerfstudio:
        path = run.nerfstudio.folder
    else:
        beside = whole.parents[2] if whole.match("point_cloud/iteration_*/*") else whole.parent
        path = (run.cfg_args.path.parent if run.cfg_args else beside) / "cameras.json"
    if not path.exists():
        return None
    try:
        found = run_cameras(path, splat)[0]
        check_same_world(splat, gaussians, found)
    except GsiqaError as error:
        say_once(f"Note: the views of {splat} are chosen without its run's cameras. {error}")
        return None
    return found


def spread(cameras: dict[str, Camera], count: int) -> dict[str, Camera]:
    """Each next is the furthest from those before, in place and direction. The order is kept."""
    if count >= len(cameras):
        return cameras
    places = np.array([camera.position for camera in cameras.values()])
    places = (places - places.mean(axis=0)) / (np.linalg.norm(places.std(axis=0)) + 1e-30)
    poses = np.column_stack([places, [camera.direction for camera in cameras.values()]])
    distances = np.full(len(poses), np.inf)
    for _ in range(count):
        distances = np.minimum(distances, np.linalg.norm(poses - poses[distances.argmax()], axis=1))
        distances[np.flatnonzero(distances == 0)[:1]] = -1
    return {name: cameras[name] for name, d in zip(cameras, distances, strict=True) if d < 0}


def shaken(
    cameras: dict[str, Camera], count: int, gaussians: Gaussians, seed: int
) -> dict[str, Camera]:
    """Views near the given ones, and none of them."""
    rng, points = np.random.default_rng(seed), gaussians.sample(2000).means
    names = list(cameras)
    start = rng.integers(len(names))
    chosen = list(spread({name: cameras[name] for name in names[start:] + names[:start]}, count))
    moved = {}
    for number, name in enumerate(np.resize(chosen, count), 1):
        camera = cameras[name]
        distance = np.quantile(np.linalg.norm(points - camera.position, axis=1), 0.25)
        position = camera.position + rng.normal(0, SHAKE * distance / 3**0.5, 3)
        moved[f"near {name} ({number})"] = replace(camera, position=position)
    return moved
