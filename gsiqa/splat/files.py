"""Read a splat file of any kind, and write the standard PLY."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import CODED_SUFFIX
from gsiqa.runtime.progress import say
from gsiqa.splat import coded
from gsiqa.splat.formats import dot_splat, ply
from gsiqa.splat.gaussians import ARRAYS, Gaussians
from gsiqa.splat.training_run import run_of

LARGEST = 1e9
"""A bound on every stored value, far above any scene's and far below float32's overflow."""

_READERS = frozendict({".ply": ply.read, ".splat": dot_splat.read, CODED_SUFFIX: coded.read})

say_once = cache(say)
"""A file may be opened for each scorer."""


def read_splat(path: Path) -> Gaussians:
    """With the anti-aliasing that its training run records, where the file lies in one."""
    try:
        path.stat()
        if not (read := _READERS.get(path.suffix.lower())):
            raise ValueError(f"splats are read from {', '.join(_READERS)} files")
        with np.errstate(all="ignore"):
            gaussians = _sound(path, read(path))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GsiqaError(f"Cannot read {path}: {cause}.") from error
    if path.suffix.lower() == ".ply" and not gaussians.scales[:, 2].any():
        say_once(
            f"Note: {path} holds the surfels of 2DGS. They are drawn as flat Gaussians, and "
            "2DGS's own rasteriser differs."
        )
    if gaussians.antialiasing is None:
        return replace(gaussians, antialiasing=run_of(path).antialiasing)
    return gaussians


def write_ply(path: Path, gaussians: Gaussians) -> None:
    """As the original 3DGS stores a model. Anti-aliasing and the upward axis go into comments."""
    ply.write(path, gaussians)


def _sound(path: Path, gaussians: Gaussians) -> Gaussians:
    """Training leaves a few NaNs in some files. The rasteriser must never see one."""
    sound = np.square(gaussians.rotations).sum(axis=1) > 1e-20
    for name in ARRAYS:
        flat = getattr(gaussians, name).reshape(len(gaussians), -1)
        if not -LARGEST < flat.min() <= flat.max() < LARGEST:
            sound &= (abs(flat) < LARGEST).all(axis=1)
    if sound.all():
        return gaussians
    broken = (
        f"{np.count_nonzero(~sound):,} of its {len(gaussians):,} Gaussians have values that are "
        f"not finite or no rotation (the first is number {sound.argmin() + 1:,})"
    )
    if sound.mean() < 0.99:
        raise ValueError(broken)
    say_once(f"Note: in {path}, {broken}. They are left out.")
    return gaussians.take(sound)
