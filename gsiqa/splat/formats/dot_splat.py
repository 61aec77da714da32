"""antimatter15's `.splat`: 32 bytes for each Gaussian, and no header."""

from pathlib import Path

import numpy as np

from gsiqa.splat.gaussians import Gaussians, check_count
from gsiqa.splat.harmonics import constant_term

_ROW = np.dtype([("mean", "<f4", 3), ("scale", "<f4", 3), ("rgba", "u1", 4), ("rotation", "u1", 4)])


def read(path: Path) -> Gaussians:
    count, left_over = divmod(path.stat().st_size, _ROW.itemsize)
    if left_over:
        raise ValueError(f"it is cut short: its last Gaussian has {left_over} bytes of 32")
    check_count(count)
    rows = np.fromfile(path, _ROW)
    rgba, rotations = rows["rgba"] / np.float32(255), rows["rotation"] / np.float32(128) - 1
    # With no header, unit quaternions are the only sign that this is a splat at all.
    if np.median(abs(np.linalg.norm(rotations, axis=1) - 1)) > 0.05:
        raise ValueError("its bytes are not those of Gaussians")
    harmonics = constant_term(rgba[:, None, :3])
    return Gaussians(rows["mean"], abs(rows["scale"]), rotations, rgba[:, 3], harmonics)
