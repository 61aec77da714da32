"""The cameras through which a splat is drawn: the user's own, or an orbit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gsiqa.errors import GsiqaError
from gsiqa.media.base import MAX_PIXELS
from gsiqa.runtime.progress import say
from gsiqa.splat import orbit
from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.cfg_args import training_size
from gsiqa.splat.gaussians import Gaussians

ORBIT_FRAMES = 600
ORBIT_SIZE = (1200, 800)
"""Two fit side by side on the papers' monitor."""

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
        return self._sized(given, names)

    def on_an_orbit(self, gaussians: Gaussians, given: CameraSet | None, frames: int) -> Cameras:
        if given:
            try:
                path = orbit.among_cameras(list(self._sized(given, list(given.cameras)).values()))
            except ValueError as error:
                raise GsiqaError(
                    f"No orbit fits the cameras of {given.path}: {error}. Give the splat's file "
                    "alone, to frame its Gaussians."
                ) from None
            path = replace(path, up=orbit.AXES[self.up]) if self.up else path
        else:
            width, height = self.size or ORBIT_SIZE
            height = height or max(1, round(width * ORBIT_SIZE[1] / ORBIT_SIZE[0]))
            path = orbit.around_gaussians(gaussians, width, height, self.up)
            if not self.up:
                up = gaussians.up or orbit.COLMAP_UP
                say(f"Framed on the Gaussians, with {up} as up. --up changes that.")
        path = replace(path, distance=path.distance * (self.distance or 1))
        if self.elevation is not None:
            path = replace(path, elevation_degrees=self.elevation)
        cameras = path.cameras(self.frames or frames)
        return _within_limit({f"{index:05}": camera for index, camera in enumerate(cameras)})

    def _sized(self, given: CameraSet, names: list[str]) -> Cameras:
        cameras = {}
        for name in names:
            camera = given.cameras[name]
            size = self.size or training_size(camera.width, camera.height, given.trained_with)
            cameras[name] = camera.resized(*size)
        full, drawn = (max(c[name].width for name in names) for c in (given.cameras, cameras))
        if not self.size and drawn != full:
            say(
                f"Cameras {full} pixels wide are drawn at {drawn}, as in 3DGS. --size changes that."
            )
        return _within_limit(cameras)


def _within_limit(cameras: Cameras) -> Cameras:
    if any(camera.width * camera.height > MAX_PIXELS for camera in cameras.values()):
        raise GsiqaError(f"The pictures would be over {MAX_PIXELS // 10**6} megapixels each.")
    return cameras
