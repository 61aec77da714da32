"""Another codec's splat in a scene's axes, which only the scene's pictures still show."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gsiqa.io.colours import colour_of
from gsiqa.media.base import Frame, Preparation, evenly_spread
from gsiqa.media.opener import Opener
from gsiqa.runtime.progress import say
from gsiqa.splat.alignment import TURNS, described
from gsiqa.splat.camera_files import read_cameras
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import DILATION, Gaussians
from gsiqa.splat.given_cameras import check_same_world
from gsiqa.splat.render import render, to_bytes
from gsiqa.splat.transform import transformed
from gsiqa.study.folder import Scene

VIEWS = 3
WIDTH = 96
CLOSE = 0.1
"""Of a picture's variance. A splat with a smaller error is in the right axes."""
CLEARLY_BETTER = 3


def read_in_scene(path: Path, scene: Scene) -> Gaussians:
    gaussians, every = read_splat(path), list(scene.cameras.values())
    places = evenly_spread(len(every), VIEWS)
    cameras = [every[place].resized(min(WIDTH, every[place].width)) for place in places]
    references = [
        Preparation((camera.height, camera.width)).resized(_reference(scene, place)) / 255
        for place, camera in zip(places, cameras, strict=True)
    ]
    # Without anti-aliasing, small pictures would be drawn much bolder than they are shrunk.
    plain, background = gaussians.with_degree(0), colour_of(scene.record.background)
    plain = replace(plain, antialiasing=plain.antialiasing or DILATION)

    def error(turn: np.ndarray) -> float:
        # Turning the cameras the other way shows the same, and costs nothing.
        turned = (
            replace(c, position=c.position @ turn, rotation=turn.T @ c.rotation) for c in cameras
        )
        drawn = (to_bytes(render(plain, camera, background)) / 255 for camera in turned)
        return sum(np.square(a - b).mean() for a, b in zip(drawn, references, strict=True))

    if (as_it_is := error(TURNS[0])) > CLOSE * sum(picture.var() for picture in references):
        best = min(TURNS, key=error)
        if as_it_is > CLEARLY_BETTER * error(best):
            say(f"Note: {path} has other axes than its scene. It is turned: {described(best)}.")
            gaussians = transformed(gaussians, best)
    check_same_world(path, gaussians, read_cameras(scene.folder / "cameras.json"))
    return gaussians


def _reference(scene: Scene, place: int) -> Frame:
    file, frame = (0, place) if scene.record.video else (place, 0)
    return next(Opener().open(scene.files("reference")[file]).frames([frame]))
