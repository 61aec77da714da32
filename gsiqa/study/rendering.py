"""Draw a splat into a video, or into a folder with a picture for each view."""

from collections.abc import Callable, Iterable
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.io.colours import colour_of
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.media.base import Frame
from gsiqa.media.encode import write_png, write_x265
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.progress import progress
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.views import pictures
from gsiqa.study.earlier_render import remove_earlier_render, write_marked
from gsiqa.study.framing import ORBIT_FRAMES, Cameras, Framing
from gsiqa.study.names import file_name
from gsiqa.study.trained_scene import TrainedScene
from gsiqa.study.viewpoints.lists import read_views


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
        remove_earlier_render(target, files_of(target, cameras))
    draw(gaussians, cameras, background, target, write_marked)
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
