"""Draw a splat into a video, or into a folder with a picture for each view."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.colours import colour_of
from gsiqa.io.files import atomic_write
from gsiqa.io.suffixes import IMAGE_SUFFIXES, MEDIA_SUFFIXES
from gsiqa.media.base import Frame
from gsiqa.media.encode import write_png, write_x265
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.progress import progress, say
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.views import pictures
from gsiqa.study.framing import ORBIT_FRAMES, Cameras, Framing
from gsiqa.study.names import file_name
from gsiqa.study.trained_scene import TrainedScene
from gsiqa.study.viewpoints.lists import read_views

MARK = "gsiqa render"
"""A PNG's text of this name holds a hash, by which we know our own picture, unchanged."""


def render_scene(
    scene: TrainedScene,
    framing: Framing,
    views: Path | None = None,
    orbit: bool = False,
    background: str | None = None,
    out: Path | None = None,
) -> tuple[Path, Cameras]:
    """Gives what it wrote. In a folder, the new pictures take the place of an earlier render's."""
    if out and out.suffix.lower() in {*MEDIA_SUFFIXES, ".csv"} - {".mp4"}:
        raise GsiqaError(f"--out {out} must be an .mp4 file, or a folder for PNG files.")
    if views and (orbit or not scene.cameras):
        raise GsiqaError("--views chooses among --cameras, and does not go with an orbit.")
    background, gaussians, given = scene.background(background), scene.read(), scene.cameras
    if given and not orbit:
        names = list(read_views(views, given)["name"] if views else given.cameras)
        cameras, ending = framing.through(given, names), "_renders"
    else:
        cameras, ending = framing.on_an_orbit(gaussians, given, ORBIT_FRAMES), "_orbit.mp4"
    target = out or Path(file_name(scene.name) + ending)
    if target.is_dir():
        _remove_earlier_render(target, files_of(target, cameras))
    draw(gaussians, cameras, background, target, _write_marked)
    return target, cameras


def files_of(target: Path, views: Iterable[str]) -> list[Path]:
    """A target that ends in .mp4 is one video. Any other is a folder with a PNG for each view."""
    if target.suffix.lower() == ".mp4":
        return [target]
    return [target / f"{file_name(name)}.png" for name in views]


def draw(
    gaussians: Gaussians,
    cameras: Cameras,
    background: str,
    target: Path,
    write: Callable[[Path, Frame], None] = write_png,
) -> None:
    files = files_of(target, cameras)
    drawn = pictures(gaussians, cameras.values(), colour_of(background))
    frames = progress(drawn, f"Rendering {target.name}", len(cameras))
    if files != [target]:
        for frame, path in zip(frames, files, strict=True):
            write(path, frame)
    elif len({(camera.width, camera.height) for camera in cameras.values()}) > 1:
        raise GsiqaError(f"Cannot write {target}: the cameras differ in size. Give --size WxH.")
    else:
        write_x265(target, frames, threads=cores())


def _remove_earlier_render(folder: Path, coming: list[Path]) -> None:
    """Other pictures stay, unless they would be overwritten or taken for frames."""
    found = [p for p in sorted(folder.iterdir()) if p.suffix.lower() in IMAGE_SUFFIXES]
    ours = set(filter(_is_unchanged_render, found))
    stems = {path.stem.casefold() for path in coming}
    numbered = any(stem.isdecimal() for stem in stems)
    if others := [
        path.name
        for path in found
        if path not in ours
        and (path.stem.casefold() in stems or (numbered and path.stem.isdecimal()))
    ]:
        title = "Pictures that gsiqa render did not write as they are"
        raise GsiqaError(
            f"The new pictures would replace or mix with others in {folder}. Move those, or "
            f"choose another --out.\n{listing(title, others)}"
        )
    try:
        for path in ours:
            path.unlink()
    except OSError as error:
        raise GsiqaError(f"Cannot replace {error.filename}: {error.strerror}.") from error
    if left_over := ours.difference(coming):
        say(
            f"Removed from {folder} what an earlier render left over: {len(left_over)} of its PNGs."
        )


def _write_marked(path: Path, frame: Frame) -> None:
    (text := PngInfo()).add_text(MARK, _mark(path, frame))
    with atomic_write(path, durable=False) as file:
        Image.fromarray(frame).save(file, "PNG", compress_level=1, pnginfo=text)


def _mark(path: Path, frame: Frame) -> str:
    """Of the name too, so that a picture which was renamed to keep it is the user's."""
    digest = hashlib.blake2b(path.name.encode(errors="replace"))
    digest.update(np.ascontiguousarray(frame).data)
    return digest.hexdigest()[:16]


def _is_unchanged_render(path: Path) -> bool:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return MARK in image.info and image.info[MARK] == _mark(path, np.asarray(image))
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return False
