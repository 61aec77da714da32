"""The `.pt` of gsplat's example trainer. It is loaded weights-only."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
from scipy.special import expit
lazy import torch

from gsiqa.splat.formats.limits import check_unpacked
from gsiqa.splat.gaussians import COEFFICIENTS, Gaussians, check_count
from gsiqa.splat.paths import splat_files

_NAMES = ("means", "scales", "quats", "opacities", "sh0", "shN")


def read(path: Path) -> Gaussians:
    return Gaussians.join([_read_rank(file) for file in splat_files(path)])


def _read_rank(path: Path) -> Gaussians:
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(each.file_size for each in archive.infolist()), path.stat().st_size)
        # torch does not look at the checksums.
        if archive.testzip():
            raise zipfile.BadZipFile
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise ValueError("it holds more than tensors, so loading it could run code") from None
    tensors = content.get("splats", content) if isinstance(content, dict) else {}
    if "features" in tensors:
        raise ValueError("it was trained with --app-opt, so its colours come from a network")
    if missing := [name for name in _NAMES if not isinstance(tensors.get(name), torch.Tensor)]:
        raise ValueError(f"it is no checkpoint of gsplat: it lacks {', '.join(missing)}")
    check_count(count := len(tensors["means"]))
    check_unpacked(sum(tensors[name].nbytes for name in _NAMES), path.stat().st_size)
    means, scales, quats, opacities, constant, higher = (tensors[name].detach() for name in _NAMES)
    shapes = [tuple(each.shape) for each in (means, scales, quats, constant, higher)]
    fitting = [(count, 3), (count, 3), (count, 4), (count, 1, 3)]
    if opacities.numel() != count or shapes not in (
        [*fitting, (count, coefficients - 1, 3)] for coefficients in COEFFICIENTS
    ):
        raise ValueError(f"its tensors' shapes are not those of {count:,} Gaussians")
    return Gaussians(
        means=means.double().numpy() if means.itemsize == 8 else means.float().numpy(),
        scales=np.exp(scales.float().numpy()),
        rotations=quats.float().numpy(),
        opacities=expit(opacities.float().numpy().ravel()),
        harmonics=torch.cat([constant, higher], dim=1).float().numpy(),
    )
