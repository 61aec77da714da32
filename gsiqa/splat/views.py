"""Splats as pictures: through any cameras, or as a fixed run of views that scorers can read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from jaxtyping import UInt8

from gsiqa.io.colours import Colour, colour_of
from gsiqa.runtime.hardware import cores
from gsiqa.splat.camera import Camera
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import SAMPLE, around_gaussians
from gsiqa.splat.render import render, to_bytes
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
        self.background = colour_of(background or run_background(framed_on or path) or "black")
        if framed_on is None or framed_on == path:
            frame = self.gaussians = read_splat(path)
        else:
            # First, and only a sample, so that two large models are never held at once.
            frame = read_splat(framed_on).sample(SAMPLE).with_degree(0)
            self.gaussians = _filtered_alike(read_splat(path), path, frame, framed_on)
        self.cameras = around_gaussians(frame, *SIZE).cameras(views or VIEWS)

    def __len__(self) -> int:
        return len(self.cameras)

    def frames(self, indices: Sequence[int]) -> Iterator[UInt8[np.ndarray, "height width 3"]]:
        return pictures(self.gaussians, (self.cameras[i] for i in indices), self.background)


def run_background(splat: Path) -> str | None:
    return run_of(splat).background


def pictures(
    gaussians: Gaussians, cameras: Iterable[Camera], background: Colour
) -> Iterator[UInt8[np.ndarray, "height width 3"]]:
    # Each thread bins every splat, so many threads gain little more.
    threads = min(cores(), 8)
    return (to_bytes(render(gaussians, camera, background, threads)) for camera in cameras)


def _filtered_alike(copy: Gaussians, path: Path, original: Gaussians, reference: Path) -> Gaussians:
    """A flag does not say how wide the filter is, and no converter sees a run's options."""
    if original.antialiasing is None or run_of(path):
        return copy
    if copy.antialiasing is None and run_of(reference).antialiasing is None:
        return copy
    return replace(copy, antialiasing=original.antialiasing)
