"""`gsiqa render`."""

from pathlib import Path

from gsiqa.io.tables.typeset import counted
from gsiqa.study.framing import Framing
from gsiqa.study.rendering import render_scene
from gsiqa.study.trained_scene import TrainedScene


def run(
    splat: Path,
    cameras: Path | None,
    views: Path | None,
    orbit: bool,
    background: str | None,
    out: Path | None,
    size: tuple[int, int | None] | None,
    frames: int | None,
    up: str | None,
    elevation: float | None,
    distance: float | None,
) -> None:
    scene, framing = TrainedScene.at(splat, cameras), Framing(size, frames, up, elevation, distance)
    target, drawn = render_scene(scene, framing, views, orbit, background, out)
    sizes = " and ".join(sorted({f"{c.width}×{c.height}" for c in drawn.values()})[:3])
    print(f"{target}: {counted(len(drawn), 'view')} of {scene.splat} at {sizes}")
