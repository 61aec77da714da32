"""Enter a scene into a study: choose its views, and take its reference pictures."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.colours import colour_of
from gsiqa.media.base import Frame, Preparation
from gsiqa.media.encode import write_png
from gsiqa.media.image import read_image
from gsiqa.runtime.progress import say
from gsiqa.runtime.seeds import digest
from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_files import CameraSet, read_cameras
from gsiqa.splat.gaussians import Gaussians
from gsiqa.study.folder import Scene, SceneRecord
from gsiqa.study.pictures import named_pictures
from gsiqa.study.shots import ORBIT_FRAMES, Cameras, Framing, check_in_view, shoot
from gsiqa.study.source import Source
from gsiqa.study.viewpoints import lists
from gsiqa.study.viewpoints.choose import COUNT, choose


@dataclass(frozen=True)
class Shoot:
    """How a scene is to be pictured."""

    framing: Framing
    video: bool = False
    trajectory: bool = False
    """The video follows the cameras, and not an orbit fitted to them."""
    background: str = "black"
    views: Path | None = None
    photos: Path | None = None
    held_out: Path | None = None
    every: int | None = None
    seed: int = 0


def enter(study: Path, source: Source, gaussians: Gaussians, how: Shoot) -> Scene:
    colour = colour_of(how.background)
    given = read_cameras(source.cameras) if source.cameras else None
    if given and not how.video:
        views, splits = _views(given, how)
        cameras = how.framing.through(given, list(views))
    elif how.views or how.photos or how.held_out or how.every is not None:
        raise GsiqaError(
            "--views, --photos, --held-out and --every need cameras, and do not go with videos."
        )
    else:
        cameras = _in_a_row(gaussians, given, how)
        views, splits = dict.fromkeys(cameras, ""), {}
    check_in_view(source.splat, gaussians, cameras)
    photos = _photos(how.photos, cameras, how.background) if how.photos else []

    with source.splat.open("rb") as file:
        content = hashlib.file_digest(file, "blake2b").hexdigest()
    record = SceneRecord(
        scene=source.scene,
        recipe=digest(content, *map(_rounded, cameras.values()), colour, bool(photos), how.seed),
        video=how.video,
        background=how.background,
        views=views,
        splits=splits,
    )
    scene = Scene(study, record)
    scene.claim(cameras)
    references = scene.files("reference")
    if all(file.exists() for file in references):
        return scene
    if photos:
        for path, photo in zip(references, photos, strict=True):
            write_png(path, photo)
    else:
        shoot(gaussians, scene.cameras, how.background, scene.target("reference"))
    return scene


def _in_a_row(gaussians: Gaussians, given: CameraSet | None, how: Shoot) -> Cameras:
    if not how.trajectory:
        return how.framing.on_an_orbit(gaussians, given, ORBIT_FRAMES if how.video else COUNT)
    if given is None:
        raise GsiqaError("--trajectory needs --cameras to follow.")
    return how.framing.through(given, list(given.cameras))


def _views(given: CameraSet, how: Shoot) -> tuple[dict[str, str], dict[str, list[str]]]:
    held, notes = lists.held_out(given, how.held_out, how.every)
    if how.views:
        chosen: pd.DataFrame = lists.read_views(how.views, given)
    else:
        chosen = choose(given.cameras, held, seed=how.seed)
    if not how.views or (chosen["view"] == "").any():
        say("\n".join(notes))
    views = {
        name: view or ("novel" if name in held else "train")
        for name, view in zip(chosen["name"], chosen["view"], strict=True)
    }
    # nerfstudio lists frames in any order, where 3DGS sorts the same COLMAP model by name.
    names = sorted(given.cameras) if given.path.name == "transforms.json" else list(given.cameras)
    test = [name for name in names if name in held]
    return views, {"train": [name for name in names if name not in held], "test": test}


def _photos(folder: Path, cameras: Cameras, background: str) -> list[Frame]:
    photos = []
    for path, camera in zip(named_pictures(folder, list(cameras)), cameras.values(), strict=True):
        photo = read_image(path, Preparation(background=background))
        height, width = photo.shape[:2]
        if abs(height * camera.width / width - camera.height) > 2:
            raise GsiqaError(
                f"{path} is {width}×{height}, which is not the shape of its render, "
                f"{camera.width}×{camera.height}."
            )
        photos.append(Preparation((camera.height, camera.width)).resized(photo))
    return photos


def _rounded(camera: Camera) -> str:
    """Without the last digits, which differ between machines."""
    numbers = [*camera.position, *camera.rotation.ravel(), camera.fx, camera.fy]
    return " ".join(f"{number:z.4f}" for number in [*numbers, camera.width, camera.height])
