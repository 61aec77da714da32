"""Add one level of another codec to a scene: its renders, its video or its decoded splat."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from gsiqa.datasets.codec_levels import OWN_CODEC, TABLES, CodecLevel, Design, levels
from gsiqa.datasets.vocabulary import METHODS, our_name
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.files import atomic_write
from gsiqa.io.tables.names import simplified
from gsiqa.media.base import Frame, Preparation
from gsiqa.media.encode import write_png, write_x265
from gsiqa.media.image import read_image
from gsiqa.media.opener import Opener
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.progress import say
from gsiqa.splat.camera import Camera
from gsiqa.splat.paths import is_splat, splat_files
from gsiqa.study import codec_runs
from gsiqa.study.folder import Scene
from gsiqa.study.join_splat import read_in_scene
from gsiqa.study.pictures import renders_of
from gsiqa.study.rendering import draw


def _level_of(design: Design, method: str, level: str) -> tuple[str, CodecLevel]:
    """The papers' codecs take a level of their tables. Any other codec takes any name."""
    method = our_name(method, METHODS)
    if method.casefold() in (OWN_CODEC, "reference"):
        raise GsiqaError(f"--method {method} is taken by the study itself.")
    if method not in TABLES[design]:
        say(f"Note: {method} is in no level table, so its rows have no subset.")
        return method, CodecLevel(level, "", "", {})
    known = list(levels(design, TABLES[design][method]))
    # The papers write CL03 and DL03.
    wanted = re.sub(r"(?:[cd]l)?0*(\d)", r"\1", simplified(level))
    for each in known:
        if simplified(each.name) == wanted:
            return method, each
    raise unknown(f"level of {method} in the {design} design", level, (k.name for k in known))


def join(
    scene: Scene,
    given: Path,
    method: str,
    level_name: str,
    encoded: Sequence[Path] = (),
    design: Design | None = None,
) -> tuple[str, CodecLevel]:
    """Gives the method and the level as the study spells them."""
    design = design or ("single" if scene.record.video else "grid")
    method, level = _level_of(design, method, level_name)
    run = codec_runs.run_of_level(given, level)
    size = _bytes_in(
        _encoded(given, run, encoded) or (splat_files(given) if is_splat(given) else [])
    )
    target, views = scene.target(method, level.name), None
    if scene.has(method, level):
        raise GsiqaError(f"{target} is in the study already. To replace it, delete it first.")
    if is_splat(given):
        draw(read_in_scene(given, scene), scene.cameras, scene.record.background, target)
    elif scene.record.video:
        _copy_video(scene, given, target)
    else:
        views = _copy_pictures(scene, run, method, level)
    scene.add(method, level, size, views)
    return method, level


def _encoded(given: Path, run: Path, named: Sequence[Path]) -> list[Path]:
    """A path that was named below the scene's folder may lie in the level's own."""
    if not named:
        return list(run.glob(codec_runs.BITSTREAMS))
    moved = [p for p in named if not p.exists() and p.is_relative_to(given)]
    return [run / path.relative_to(given) if path in moved else path for path in named]


def _bytes_in(paths: Sequence[Path]) -> int:
    if not paths:
        raise GsiqaError("--encoded must name the codec's files or folder, for the level's size.")
    files = set()
    for path in paths:
        if not (inside := [file for file in (path, *path.rglob("*")) if file.is_file()]):
            raise GsiqaError(f"{path} is neither a file nor a folder of files.")
        files |= {file.resolve() for file in inside}
    return sum(file.stat().st_size for file in files)


def _copy_video(scene: Scene, given: Path, target: Path) -> None:
    media = Opener(Preparation(background=scene.record.background)).open(given)
    if len(media) != len(scene.cameras):
        raise GsiqaError(
            f"{given} has {len(media)} frames, and {scene.folder / 'cameras.json'}, which it must "
            f"follow, has {len(scene.cameras)}."
        )
    _fitting(given, next(media.frames([0])), next(iter(scene.cameras.values())))
    if given.suffix.lower() == ".mp4":
        with atomic_write(target) as file:
            file.write(given.read_bytes())
    else:
        write_x265(target, media.frames(range(len(media))), threads=cores())


def _copy_pictures(scene: Scene, given: Path, method: str, level: CodecLevel) -> dict[str, str]:
    """Gives the views that it found."""
    views, splits = scene.record.views, scene.record.splits
    codec_runs.check_background(given, scene.record)
    if splits and codec_runs.is_run(given):
        views, splits = codec_runs.rendered_views(given, scene.record)
    paths, files = (
        renders_of(given, list(views), splits),
        scene.files(method, level.name, views=views),
    )
    whole = Preparation(background=scene.record.background)
    for path, name, file in zip(paths, views, files, strict=True):
        write_png(file, _fitting(path, read_image(path, whole), scene.cameras[name]))
    if missing := len(scene.cameras) - len(views):
        say(f"Note: {given} has renders of one split only, so {missing} views lack this level.")
    # Nothing else would show that a codec numbered its views in another order.
    ours, theirs = (
        [read_image(file, Preparation((24, 24))).ravel() for file in group]
        for group in (scene.files("reference", views=views), files)
    )
    distances = cdist(theirs, ours)
    if strays := np.count_nonzero(distances.diagonal() > distances.min(axis=1)):
        say(f"Note: {strays} of the renders in {given} look more like another view than their own.")
    return views


def _fitting(path: Path, frame: Frame, camera: Camera) -> Frame:
    height, width = frame.shape[:2]
    if (height, width) != (camera.height, camera.width):
        raise GsiqaError(
            f"{path} is {width}×{height}, and its reference {camera.width}×{camera.height}. "
            f"Resizing would blur it: build the study with --size {width}x{height}."
        )
    return frame
