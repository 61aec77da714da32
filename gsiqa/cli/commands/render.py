"""`gsiqa render`."""

from pathlib import Path
from typing import Any

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.io.tables.typeset import counted
from gsiqa.splat.camera_files import read_cameras
from gsiqa.splat.files import read_splat
from gsiqa.study.names import file_name
from gsiqa.study.shots import ORBIT_FRAMES, Framing, check_in_view, shoot
from gsiqa.study.source import source_of
from gsiqa.study.viewpoints.lists import read_views


def run(
    splat: Path,
    cameras: Path | None,
    views: Path | None,
    orbit: bool,
    background: str,
    out: Path | None,
    **framing: Any,
) -> None:
    source = source_of(splat, cameras)
    if out and out.suffix.lower() in {*MEDIA_SUFFIXES, ".csv"} - {".mp4"}:
        raise GsiqaError(f"--out {out} must be an .mp4 file, or a folder for PNG files.")
    if views and (orbit or not source.cameras):
        raise GsiqaError("--views chooses among --cameras, and does not go with an orbit.")
    given = read_cameras(source.cameras) if source.cameras else None
    gaussians = read_splat(source.splat)
    if given and not orbit:
        names = list(read_views(views, given)["name"] if views else given.cameras)
        shots, ending = Framing(**framing).through(given, names), "_renders"
    else:
        shots, ending = Framing(**framing).on_an_orbit(gaussians, given, ORBIT_FRAMES), "_orbit.mp4"
    check_in_view(source.splat, gaussians, shots)
    target = out or Path(file_name(source.scene) + ending)
    shoot(gaussians, shots, background, target)
    sizes = " and ".join(sorted({f"{c.width}×{c.height}" for c in shots.values()})[:3])
    print(f"{target}: {counted(len(shots), 'view')} of {len(gaussians):,} Gaussians at {sizes}")
