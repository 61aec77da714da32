"""Add a scene to a study: choose its views, and make its reference pictures."""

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
from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.paths import splat_files
from gsiqa.study.folder import Scene, SceneRecord, splits_of
from gsiqa.study.framing import ORBIT_FRAMES, Cameras, Framing
from gsiqa.study.pictures import named_pictures
from gsiqa.study.rendering import draw
from gsiqa.study.trained_scene import TrainedScene
from gsiqa.study.viewpoints import lists
from gsiqa.study.viewpoints.choose import COUNT, choose


@dataclass(frozen=True)
class SceneOptions:
    """How a scene is to be pictured."""

    framing: Framing
    video: bool = False
    trajectory: bool = False
    """The video follows the cameras, and not an orbit fitted to them."""
    background: str | None = None
    views: Path | None = None
    photos: Path | None = None
    held_out: Path | None = None
    every: int | None = None
    seed: int = 0


def add_scene(
    study: Path, trained: TrainedScene, gaussians: Gaussians, options: SceneOptions
) -> Scene:
    given, background = trained.cameras, trained.background(options.background)
    if given and not options.video:
        views, splits = _views(given, options)
        cameras = options.framing.through(given, list(views))
    elif options.views or options.photos or options.held_out or options.every is not None:
        raise GsiqaError(
            "--views, --photos, --held-out and --every need cameras, and do not go with videos."
        )
    else:
        cameras = _in_a_row(gaussians, given, options)
        views, splits = dict.fromkeys(cameras, ""), {}
    photos = _photos(options.photos, cameras, background) if options.photos else []

    pixels = [*map(_rounded, cameras.values()), colour_of(background), bool(photos), options.seed]
    pixels += filter(None, [gaussians.antialiasing])
    record = SceneRecord(
        scene=trained.name,
        recipe=digest(*map(_content, splat_files(trained.splat)), *pixels),
        video=options.video,
        background=background,
        views=views,
        splits=splits,
    )
    scene = Scene(study, record)
    scene.create_or_check(cameras)
    references = scene.files("reference")
    if all(file.exists() for file in references):
        return scene
    if photos:
        for path, photo in zip(references, photos, strict=True):
            write_png(path, photo)
    else:
        draw(gaussians, scene.cameras, background, scene.target("reference"))
    return scene


def _in_a_row(gaussians: Gaussians, given: CameraSet | None, options: SceneOptions) -> Cameras:
    if not options.trajectory:
        return options.framing.on_an_orbit(
            gaussians, given, ORBIT_FRAMES if options.video else COUNT
        )
    if given is None:
        raise GsiqaError("--trajectory needs --cameras to follow.")
    return options.framing.through(given, list(given.cameras))


def _views(given: CameraSet, options: SceneOptions) -> tuple[dict[str, str], dict[str, list[str]]]:
    held, notes = lists.held_out(given, options.held_out, options.every)
    if options.views:
        chosen: pd.DataFrame = lists.read_views(options.views, given)
    else:
        chosen = choose(given.cameras, held, seed=options.seed)
    if not options.views or (chosen["view"] == "").any():
        say("\n".join(notes))
    views = {
        name: view or ("novel" if name in held else "train")
        for name, view in zip(chosen["name"], chosen["view"], strict=True)
    }
    # nerfstudio lists frames in any order, where 3DGS sorts the same COLMAP model by name.
    names = sorted(given.cameras) if given.path.name == "transforms.json" else list(given.cameras)
    return views, splits_of(names, held)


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


def _content(path: Path) -> str:
    with path.open("rb") as file:
        # The first release left this filter out, so its pictures must not be mixed with today's.
        filtered = b" filter_3D" in file.read(4096)
        file.seek(0)
        return hashlib.file_digest(file, "blake2b").hexdigest() + "filtered" * filtered


def _rounded(camera: Camera) -> str:
    """Without the last digits, which differ between machines."""
    numbers = [*camera.position, *camera.rotation.ravel(), camera.fx, camera.fy]
    return " ".join(f"{number:z.4f}" for number in [*numbers, camera.width, camera.height])
