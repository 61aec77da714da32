"""Read a splat as a copy of its reference: in the same axes, and with the same filter."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.splat.alignment import TURNS, described, find_turn
from gsiqa.splat.causes import wrapped_round
from gsiqa.splat.files import read_splat, say_once
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.training_run import run_of
from gsiqa.splat.transform import transformed


class UnrelatedModels(GsiqaError):
    """A splat cannot be a copy of its reference."""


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


def _filtered_alike(copy: Gaussians, path: Path, original: Gaussians, reference: Path) -> Gaussians:
    """A flag does not say how wide the filter is, and no converter sees a run's options."""
    if original.antialiasing is None or run_of(path):
        return copy
    if copy.antialiasing is None and run_of(reference).antialiasing is None:
        return copy
    return replace(copy, antialiasing=original.antialiasing)
