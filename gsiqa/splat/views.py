"""Splats as pictures: through any cameras, or as a fixed run of views that scorers can read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from jaxtyping import UInt8

from gsiqa.io.colours import Colour, colour_of
from gsiqa.runtime.hardware import cores
from gsiqa.splat.against_reference import read_against
from gsiqa.splat.camera import Camera
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import around_gaussians
from gsiqa.splat.render import MOST_THREADS, render, to_bytes
from gsiqa.splat.training_run import run_of

VIEWS = 8
SIZE = (768, 576)


class SplatViews:
    """Views from one orbit. Splats framed on the same file get its cameras and its background."""

    def __init__(
        self,
        path: Path,
        framed_on: Path | None = None,
        background: str | None = None,
        views: int | None = None,
    ) -> None:
        self.background = colour_of(background or run_of(framed_on or path).background or "black")
        if framed_on is None or framed_on == path:
            frame = self.gaussians = read_splat(path)
        else:
            # First, and without most of its harmonics, so that little of it is held.
            frame = read_splat(framed_on)
            frame = frame.with_degree(min(1, frame.degree))
            self.gaussians = read_against(path, frame, framed_on)
        self.cameras = around_gaussians(frame, *SIZE).cameras(views or VIEWS)

    def __len__(self) -> int:
        return len(self.cameras)

    def frames(self, indices: Sequence[int]) -> Iterator[UInt8[np.ndarray, "height width 3"]]:
        return pictures(self.gaussians, (self.cameras[i] for i in indices), self.background)


def pictures(
    gaussians: Gaussians, cameras: Iterable[Camera], background: Colour
) -> Iterator[UInt8[np.ndarray, "height width 3"]]:
    # Each thread bins every splat, so many threads gain little more.
    threads = min(cores(), MOST_THREADS)
    return (to_bytes(render(gaussians, camera, background, threads)) for camera in cameras)
