"""Splats as pictures: through any cameras, or as a fixed run of views that scorers can read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from jaxtyping import UInt8

from gsiqa.io.colours import Colour, colour_of
from gsiqa.runtime.hardware import cores
from gsiqa.splat.camera import Camera
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import around_gaussians
from gsiqa.splat.render import render, to_bytes

VIEWS = 8
SIZE = (768, 576)


class SplatViews:
    """Eight views from one orbit. Splats framed on the same file get the same cameras."""

    def __init__(
        self, path: Path, framed_on: Path | None = None, background: str = "black"
    ) -> None:
        self.background = colour_of(background)
        frame = None
        if framed_on is not None and framed_on != path:
            # First, so that two large models are never held at once.
            frame = around_gaussians(read_splat(framed_on), *SIZE)
        self.gaussians = read_splat(path)
        self.cameras = (frame or around_gaussians(self.gaussians, *SIZE)).cameras(VIEWS)

    def __len__(self) -> int:
        return len(self.cameras)

    def frames(self, indices: Sequence[int]) -> Iterator[UInt8[np.ndarray, "height width 3"]]:
        return pictures(self.gaussians, (self.cameras[i] for i in indices), self.background)


def pictures(
    gaussians: Gaussians, cameras: Iterable[Camera], background: Colour
) -> Iterator[UInt8[np.ndarray, "height width 3"]]:
    # Each thread bins every splat, so many threads gain little more.
    threads = min(cores(), 8)
    return (to_bytes(render(gaussians, camera, background, threads)) for camera in cameras)
