"""A trained scene as the user names it: a splat file, or the folder of a 3DGS run."""

from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from gsiqa.errors import GsiqaError

_IN_A_RUN = "point_cloud/iteration_*/point_cloud.ply"


@dataclass(frozen=True)
class Source:
    scene: str
    splat: Path
    cameras: Path | None


def source_of(path: Path, cameras: Path | None = None, scene: str | None = None) -> Source:
    """A run gives its last iteration and its cameras."""
    if path.is_dir():
        if not (splats := natsorted(path.glob(_IN_A_RUN))):
            raise GsiqaError(f"{path} is a folder with no {_IN_A_RUN}. Name the splat's file.")
        if cameras is None and (path / "cameras.json").is_file():
            cameras = path / "cameras.json"
        path = splats[-1]
    whole = path.absolute()
    own = whole.parents[2].resolve().name if whole.match(_IN_A_RUN) else path.stem
    return Source(scene or own.removesuffix(".compressed"), path, cameras)
