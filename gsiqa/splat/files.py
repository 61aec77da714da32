"""Read a splat file of any kind, and write the standard PLY."""

from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.io.suffixes import SPLAT_SUFFIXES
from gsiqa.runtime.progress import say
from gsiqa.splat import coded, packed_ply, ply
from gsiqa.splat.gaussians import Gaussians, check_count
from gsiqa.splat.harmonics import DC

LARGEST = 1e9
"""A bound on every stored value, far above any scene's and far below float32's overflow."""

_DC_NAMES = [f"f_dc_{index}" for index in range(3)]
_SCALE_NAMES = [f"scale_{index}" for index in range(3)]
_ROTATION_NAMES = [f"rot_{index}" for index in range(4)]
_SPLAT_ROW = np.dtype(
    [("mean", "<f4", 3), ("scale", "<f4", 3), ("rgba", "u1", 4), ("rotation", "u1", 4)]
)


def read_splat(path: Path) -> Gaussians:
    suffix = path.suffix.lower()
    try:
        if suffix not in SPLAT_SUFFIXES:
            path.stat()
            raise ValueError(f"splats are read from {', '.join(SPLAT_SUFFIXES)} files")
        read = {".ply": _read_ply, ".splat": _read_rows}.get(suffix, coded.read)
        with np.errstate(all="ignore"):
            return _sound(path, read(path))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GsiqaError(f"Cannot read {path}: {cause}.") from error


def write_ply(path: Path, gaussians: Gaussians) -> None:
    """As the original 3DGS stores a model."""
    rest = gaussians.harmonics[:, 1:].transpose(0, 2, 1).reshape(len(gaussians), -1)
    names = [*"xyz", "nx", "ny", "nz", *_DC_NAMES, *(f"f_rest_{i}" for i in range(rest.shape[1]))]
    names += ["opacity", *_SCALE_NAMES, *_ROTATION_NAMES]
    values = [
        *(gaussians.means, np.zeros_like(gaussians.means), gaussians.harmonics[:, 0], rest),
        logit(gaussians.opacities.clip(1e-7, 1 - 1e-7)),
        *(np.log(gaussians.scales.clip(min=1e-30)), gaussians.rotations),
    ]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(gaussians)}"]
    header += [*(f"property float {name}" for name in names), "end_header\n"]
    with atomic_write(path) as file:
        file.write("\n".join(header).encode())
        file.write(np.column_stack(values).astype("<f4").tobytes())


def _read_ply(path: Path) -> Gaussians:
    with path.open("rb") as file:
        layout = ply.read_layout(file)
        check_count(layout["vertex"][0] if "vertex" in layout else 0)
        if "chunk" in layout:
            return packed_ply.unpack(ply.read_elements(file, layout))
        if any(name.startswith("f_anchor_feat") for name in layout["vertex"][1].names or ()):
            raise ValueError("it holds anchors, which only their own codec can render")
        needed = [*"xyz", *_DC_NAMES, "opacity", *_SCALE_NAMES, *_ROTATION_NAMES]
        ply.require(layout["vertex"][1], needed)
        rows = ply.read_elements(file, layout)["vertex"]
    constant, higher = ply.columns(rows, _DC_NAMES)[:, None], ply.higher_harmonics(rows)
    # Most of the file. Left to itself, NumPy would join them in an order that needs another copy.
    harmonics = np.empty((len(rows), 1 + higher.shape[1], 3), np.float32)
    return Gaussians(
        means=ply.columns(rows, [*"xyz"]),
        scales=np.exp(ply.columns(rows, _SCALE_NAMES)),
        rotations=ply.columns(rows, _ROTATION_NAMES),
        opacities=expit(rows["opacity"].astype(np.float32)),
        harmonics=np.concatenate([constant, higher], axis=1, out=harmonics),
    )


def _read_rows(path: Path) -> Gaussians:
    """antimatter15's `.splat`: 32 bytes for each Gaussian, and no header."""
    count, left_over = divmod(path.stat().st_size, _SPLAT_ROW.itemsize)
    if left_over:
        raise ValueError(f"it is cut short: its last Gaussian has {left_over} bytes of 32")
    check_count(count)
    rows = np.fromfile(path, _SPLAT_ROW)
    rgba, rotations = rows["rgba"] / np.float32(255), rows["rotation"] / np.float32(128) - 1
    # With no header, unit quaternions are the only sign that this is a splat at all.
    if np.median(abs(np.linalg.norm(rotations, axis=1) - 1)) > 0.05:
        raise ValueError("its bytes are not those of Gaussians")
    return Gaussians(
        rows["mean"], abs(rows["scale"]), rotations, rgba[:, 3], (rgba[:, None, :3] - 0.5) / DC
    )


def _sound(path: Path, gaussians: Gaussians) -> Gaussians:
    """Training leaves a few NaNs in some files. The rasteriser must never see one."""
    sound = np.square(gaussians.rotations).sum(axis=1) > 1e-20
    for values in vars(gaussians).values():
        flat = values.reshape(len(gaussians), -1)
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
    say(f"Note: in {path}, {broken}. They are left out.")
    return gaussians.take(sound)
