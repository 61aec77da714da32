"""Splats as pictures: through any cameras, or as a fixed run of views that scorers can read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from jaxtyping import UInt8

from gsiqa.errors import GsiqaError
from gsiqa.io.colours import Colour, colour_of
from gsiqa.runtime.hardware import cores
from gsiqa.splat.alignment import TURNS, described, find_turn
from gsiqa.splat.camera import Camera
from gsiqa.splat.causes import wrapped_round
from gsiqa.splat.files import read_splat, say_once
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import around_gaussians
from gsiqa.splat.render import render, to_bytes
from gsiqa.splat.training_run import run_of
from gsiqa.splat.transform import transformed

VIEWS = 8
SIZE = (768, 576)


class UnrelatedModels(GsiqaError):
    """A splat cannot be a copy of its reference."""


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


def read_against(path: Path, original: Gaussians, reference: Path) -> Gaussians:
    """A splat in the axes of the original, which was read from `reference`, and with its filter."""
    copy = _filtered_alike(read_splat(path), path, original, reference)
    if (turn := find_turn(copy, original)) is None:
        if cause := wrapped_round(copy, original):
            raise UnrelatedModels(f"{path} no longer resembles its reference {reference}: {cause}.")
        raise UnrelatedModels(
            f"{path} and its reference {reference} are not the same model: however the axes are "
            "swapped or mirrored, their Gaussians differ in place or colour. If one was moved, "
            "rescaled or turned by another angle, undo that first."
        )
    if not np.array_equal(turn, TURNS[0]):
        how = "turned" if np.linalg.det(turn) > 0 else "mirrored"
        say_once(f"Note: {path} has other axes than {reference}. It is {how}: {described(turn)}.")
    return transformed(copy, turn)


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
