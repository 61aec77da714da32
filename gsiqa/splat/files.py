"""Read a splat of any kind, and write PLY or SPZ."""

import json
import struct
import zipfile
import zlib
from compression.zstd import ZstdError
from dataclasses import replace
from functools import cache
from gzip import BadGzipFile
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.io.suffixes import CODED_SUFFIX, SPLAT_SUFFIXES
from gsiqa.runtime.progress import say
from gsiqa.splat import coded
from gsiqa.splat.formats import (
    dot_splat,
    gltf,
    gsplat_checkpoint,
    ksplat,
    ply,
    sog_containers,
    spz,
    spz_writer,
)
from gsiqa.splat.formats.spz_writer import SpzBits
from gsiqa.splat.gaussians import ARRAYS, COEFFICIENTS, Gaussians, check_count
from gsiqa.splat.paths import sog_index
from gsiqa.splat.training_run import run_of

LARGEST = 1e9
"""A bound on every stored value, far above any scene's and far below float32's overflow."""

_READERS = frozendict(
    {
        ".ply": ply.read,
        ".splat": dot_splat.read,
        ".spz": spz.read,
        ".sog": sog_containers.read,
        ".glb": gltf.read,
        ".gltf": gltf.read,
        ".ksplat": ksplat.read,
        ".pt": gsplat_checkpoint.read,
        CODED_SUFFIX: coded.read,
    }
)
_DAMAGE = (
    *(zipfile.BadZipFile, BadGzipFile, zlib.error, ZstdError, EOFError, struct.error),
    *(json.JSONDecodeError, UnicodeDecodeError, RuntimeError),
    # What a field of the wrong kind, or an index that points nowhere, leads to.
    *(LookupError, TypeError, AttributeError, OverflowError),
)

say_once = cache(say)
"""A file may be opened for each scorer."""


def read_splat(path: Path) -> Gaussians:
    """With the anti-aliasing that its training run records, where the file lies in one."""
    try:
        path.stat()
        index = sog_index(path)
        if not (read := sog_containers.read if index else _READERS.get(path.suffix.lower())):
            raise ValueError(f"splats are {', '.join(SPLAT_SUFFIXES)} files, or a SOG's folder")
        with np.errstate(all="ignore"):
            gaussians = _sound(path, read(index or path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise GsiqaError(f"Cannot read {path}: it is damaged: {place}: {first['msg']}.") from None
    except _DAMAGE as error:
        raise GsiqaError(f"Cannot read {path}: it is cut short or damaged.") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GsiqaError(f"Cannot read {path}: {cause}.") from error
    if path.suffix != CODED_SUFFIX and not gaussians.scales[:, 2].any():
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


def write_splat(
    path: Path,
    gaussians: Gaussians,
    degree: int | None = None,
    bits: SpzBits | None = None,
    spz_version: int = 4,
) -> None:
    """PLY or SPZ, by the ending. Harmonics above `degree` are dropped; `bits` are for SPZ."""
    try:
        check_count(len(gaussians))
        if degree is not None:
            if degree not in range(len(COEFFICIENTS)):
                raise ValueError(f"harmonics have a degree from 0 to 4, and not {degree}")
            gaussians = gaussians.with_degree(min(degree, gaussians.degree))
        if not (sound := _is_sound(gaussians)).all():
            raise ValueError(f"Gaussian {sound.argmin() + 1:,} is not finite or has no rotation")
        if path.suffix.lower() == ".spz":
            content = spz_writer.encode(gaussians, bits or SpzBits(), spz_version)
            with atomic_write(path) as file:
                file.write(content)
        elif path.suffix.lower() != ".ply":
            raise ValueError("splats are written as .ply or .spz")
        elif bits:
            raise ValueError("a PLY holds floats, so it takes no number of bits")
        else:
            ply.write(path, gaussians)
    except ValueError as error:
        raise GsiqaError(f"Cannot write {path}: {error}.") from error


def _is_sound(gaussians: Gaussians) -> np.ndarray:
    sound = np.square(gaussians.rotations).sum(axis=1) > 1e-20
    for name in ARRAYS:
        flat = getattr(gaussians, name).reshape(len(gaussians), -1)
        if not -LARGEST < flat.min() <= flat.max() < LARGEST:
            sound &= (abs(flat) < LARGEST).all(axis=1)
    return sound


def _sound(path: Path, gaussians: Gaussians) -> Gaussians:
    """Training leaves a few NaNs in some files. The rasteriser must never see one."""
    check_count(len(gaussians))
    sound = _is_sound(gaussians)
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
