"""Which pictures to take of a splat, and taking them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.io.colours import colour_of
from gsiqa.media.base import MAX_PIXELS
from gsiqa.media.encode import write_png, write_x265
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.progress import progress, say
from gsiqa.splat import orbit
from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.project import project
from gsiqa.splat.views import pictures
from gsiqa.study.names import file_name

ORBIT_FRAMES = 600
ORBIT_SIZE = (1200, 800)
"""Two fit side by side on the papers' monitor."""
WIDEST = 1600
"""The original 3DGS shrinks wider pictures to this, and cameras.json does not record it."""

type Cameras = Mapping[str, Camera]


@dataclass(frozen=True)
class Framing:
    """What the user may choose. Whatever is None is found from the cameras or the Gaussians."""

    size: tuple[int, int | None] | None = None
    frames: int | None = None
    up: str | None = None
    elevation: float | None = None
    distance: float | None = None
    """A factor on the distance that was found."""

    def through(self, given: CameraSet, names: list[str]) -> Cameras:
        if (self.frames, self.up, self.elevation, self.distance) != (None,) * 4:
            raise GsiqaError(
                "--frames, --up, --elevation and --distance shape an orbit, and these views "
                f"come from {given.path}."
            )
        for note in given.notes:
            say(f"Note: {note}")
        return dict(zip(names, self._sized([given.cameras[name] for name in names]), strict=True))

    def on_an_orbit(self, gaussians: Gaussians, given: CameraSet | None, frames: int) -> Cameras:
        if given:
            try:
                path = orbit.among_cameras(self._sized(list(given.cameras.values())))
            except ValueError as error:
                raise GsiqaError(
                    f"No orbit fits the cameras of {given.path}: {error}. Give the splat's file "
                    "alone, to frame its Gaussians."
                ) from None
            path = replace(path, up=orbit.AXES[self.up]) if self.up else path
        else:
            width, height = self.size or ORBIT_SIZE
            height = height or max(1, round(width * ORBIT_SIZE[1] / ORBIT_SIZE[0]))
            path = orbit.around_gaussians(gaussians, width, height, self.up or orbit.COLMAP_UP)
            if not self.up:
                say(f"Framed on the Gaussians, with {orbit.COLMAP_UP} as up. --up changes that.")
        path = replace(path, distance=path.distance * (self.distance or 1))
        if self.elevation is not None:
            path = replace(path, elevation_degrees=self.elevation)
        return {f"{i:05}": camera for i, camera in enumerate(path.cameras(self.frames or frames))}

    def _sized(self, cameras: list[Camera]) -> list[Camera]:
        if self.size:
            return [camera.resized(*self.size) for camera in cameras]
        if (widest := max(camera.width for camera in cameras)) > WIDEST:
            say(f"Cameras {widest} pixels wide are drawn at {WIDEST}. --size changes that.")
        return [camera.resized(min(camera.width, WIDEST)) for camera in cameras]


def check_in_view(splat: Path, gaussians: Gaussians, cameras: Cameras) -> None:
    if any(camera.width * camera.height > MAX_PIXELS for camera in cameras.values()):
        raise GsiqaError(f"Pictures of {splat} would be over {MAX_PIXELS // 10**6} megapixels.")
    if not any(len(project(gaussians, camera)) for camera in cameras.values()):
        raise GsiqaError(
            f"No camera sees any Gaussian of {splat}. Are both in the same world coordinates?"
        )


def files_of(target: Path, cameras: Cameras) -> list[Path]:
    """A target that ends in .mp4 is one video. Any other is a folder with a PNG for each view."""
    if target.suffix.lower() == ".mp4":
        return [target]
    return [target / f"{file_name(name)}.png" for name in cameras]


def shoot(gaussians: Gaussians, cameras: Cameras, background: str, target: Path) -> list[Path]:
    files = files_of(target, cameras)
    drawn = pictures(gaussians, cameras.values(), colour_of(background))
    frames = progress(drawn, f"Rendering {target.name}", len(cameras))
    if files != [target]:
        for frame, file in zip(frames, files, strict=True):
            write_png(file, frame)
    elif len({(camera.width, camera.height) for camera in cameras.values()}) > 1:
        raise GsiqaError(f"Cannot write {target}: the cameras differ in size. Give --size WxH.")
    else:
        write_x265(target, frames, threads=cores())
    return files
