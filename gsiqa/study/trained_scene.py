"""A trained scene as the user names it: a splat file, or the folder of a training run."""

from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from gsiqa.errors import GsiqaError, path_suggestion
from gsiqa.io.colours import colour_of
from gsiqa.splat import nerfstudio
from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.given_cameras import check_same_world
from gsiqa.splat.paths import is_splat, splat_name
from gsiqa.splat.run_cameras import run_cameras
from gsiqa.splat.training_run import TrainingRun, run_of

_IN_A_RUN = "point_cloud/iteration_*/point_cloud.ply"


@dataclass(frozen=True)
class TrainedScene:
    name: str
    splat: Path
    cameras: CameraSet | None
    run: TrainingRun

    @classmethod
    def at(cls, path: Path, cameras: Path | None = None, name: str | None = None) -> TrainedScene:
        """A run gives its last iteration and its cameras."""
        if path.is_dir() and not is_splat(path):
            path, own_cameras = _in_run(path)
            cameras = cameras or own_cameras
        if not path.exists():
            raise GsiqaError(f"Cannot read {path}: there is no such file.{path_suggestion(path)}")
        whole = path.absolute()
        own_name = whole.parents[2].resolve().name if whole.match(_IN_A_RUN) else splat_name(path)
        found, run = run_cameras(cameras, path) if cameras else (None, run_of(path))
        return cls(name or own_name, path, found, run)

    def read(self) -> Gaussians:
        """Refuses cameras that cannot be in its world."""
        gaussians = read_splat(self.splat)
        if self.cameras:
            check_same_world(self.splat, gaussians, self.cameras)
        if gaussians.antialiasing is None:
            return replace(gaussians, antialiasing=self.run.antialiasing)
        return gaussians

    def background(self, chosen: str | None) -> str:
        colour_of(name := chosen or self.run.background or "black")
        return name


def _in_run(folder: Path) -> tuple[Path, Path | None]:
    if splats := natsorted(folder.glob(_IN_A_RUN)):
        return splats[-1], cameras if (cameras := folder / "cameras.json").is_file() else None
    exported = sorted(folder.glob("**/splat.ply")) if nerfstudio.read_run(folder) else []
    if len(exported) == 1:
        return exported[0], folder
    raise GsiqaError(f"{folder} is a folder with no {_IN_A_RUN}. Name the splat's file.")
