"""`gsiqa render`."""

from pathlib import Path
from typing import Unpack

from gsiqa.cli.options import (
    Cameras,
    Colour,
    File,
    FramingOptions,
    Splat,
)
from gsiqa.cli.parser import Repeated
lazy from gsiqa.io.tables.typeset import counted
lazy from gsiqa.study.framing import Framing
lazy from gsiqa.study.rendering import render_scene
lazy from gsiqa.study.trained_scene import TrainedScene


def run(
    splat: Splat,
    /,
    *,
    cameras: Cameras | None = None,
    views: File | None = None,
    orbit: bool = False,
    background: Colour | None = None,
    out: Repeated[Path] = (),
    **framing: Unpack[FramingOptions],
) -> None:
    """Draw a splat through cameras or along an orbit.

    Args:
        views: Draw only the views listed.
        orbit: An orbit fitted to the cameras.
        background: Default: the run's, or black.
        out: An .mp4 file, or a folder.
        **framing: framing
    """
    scene = TrainedScene.at(splat, cameras)
    for path in dict.fromkeys(out) or [None]:
        target, drawn = render_scene(scene, Framing(**framing), views, orbit, background, path)
        sizes = " and ".join(sorted({f"{c.width}×{c.height}" for c in drawn.values()})[:3])
        print(f"{target}: {counted(len(drawn), 'view')} of {scene.splat} at {sizes}")
