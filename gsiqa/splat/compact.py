"""A small SPZ that any reader opens: each Gaussian is rounded as coarsely as it can bear.

The format's fields are fixed, but values on coarse grids, in a good order, pack into fewer bytes.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from gsiqa.splat.formats import spz, spz_writer
from gsiqa.splat.formats.quaternions import with_largest
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC
from gsiqa.splat.refit import Weighed
from gsiqa.splat.slopes import COLOUR, OPACITY, PLACE, SCALE, TURN

_CUBE = Rotation.create_group("O")
"""The 24 ways to name an ellipsoid's axes."""
_TURN_UNIT = 0.5**0.5 / 511


def compact_spz(model: Weighed, error: float, version: int = 4, effort: int = 1) -> bytes:
    """Raises ValueError for a model that SPZ cannot hold."""
    gaussians, bits = _rounded(model, error)
    # Row by row, neighbours repeat whole coordinates, which packs better than a Morton curve.
    return spz_writer.encode(gaussians.take(np.lexsort(gaussians.means.T)), bits, version, effort)


def _rounded(model: Weighed, error: float) -> tuple[Gaussians, spz_writer.SpzBits]:
    """`error` is the squared error that rounding any one value may add to a view."""
    gaussians, curvatures = model.gaussians, model.curvatures
    # What could be spared only thanks to its like counts as it does in pruning.
    shared = ((model.importance + 1e-12) / (curvatures[:, OPACITY] + 1e-12)).clip(max=10)[:, None]
    place, turn = (curvatures[:, part].mean(1, keepdims=True) * shared for part in (PLACE, TURN))

    def steps(curvature: np.ndarray, unit: float, most: float | np.ndarray) -> np.ndarray:
        """Powers of two, in units, so that the coarser grids lie on the finer."""
        wanted = np.sqrt(12 * error / (curvature.astype(float) + 1e-30)) / unit
        return np.exp2(np.log2(np.minimum(wanted, most).clip(min=1)).round(), dtype=np.float32)

    scales, rotations, by_axis = _least_turned(gaussians, curvatures[:, SCALE] * shared)
    logs = _on_grid(16 * np.log(scales.clip(min=1e-30)), steps(by_axis, 1 / 16, 8))
    rotations = _on_grid(rotations / _TURN_UNIT, steps(turn, 2 * _TURN_UNIT, 128)) * _TURN_UNIT
    opacities = gaussians.opacities.clip(1e-6, 1)
    opacity_steps = steps(model.importance / opacities**2 / 4, 1 / 255, 64 * opacities)

    colour, harmonics = curvatures[:, COLOUR] / 2, np.empty_like(gaussians.harmonics)
    constant = (gaussians.harmonics[:, 0] * spz.COLOUR_SCALE + 0.5) * 255
    constant = _on_grid(constant, steps(colour, DC / spz.COLOUR_SCALE / 255, 16))
    harmonics[:, 0] = (constant / 255 - 0.5) / spz.COLOUR_SCALE
    higher_steps = steps(colour[:, None, :1], DC / 128, 128) / 128
    harmonics[:, 1:] = _on_grid(gaussians.harmonics[:, 1:], higher_steps)

    most = min(max(math.floor(22.9 - math.log2(float(abs(gaussians.means).max()) + 1e-30)), 0), 23)
    place_steps = steps(place, 2.0**-most, scales.max(axis=1, keepdims=True) * 2.0 ** (most - 1))
    finest = int(np.log2(np.quantile(place_steps, 0.02, method="lower")))
    # A low byte that is always zero packs best.
    bits = most - finest + 8 if finest >= 8 else most - finest
    means = _on_grid(gaussians.means.astype(float), place_steps.clip(min=2**finest) / 2**most)

    coarse = replace(
        gaussians,
        means=means,
        scales=np.exp(logs / 16),
        rotations=with_largest(rotations, np.zeros(len(rotations))),
        opacities=_on_grid(opacities * 255, opacity_steps) / 255,
        harmonics=harmonics,
    )
    return coarse, spz_writer.SpzBits(position=bits, first_band=8, higher_bands=8)


def _on_grid(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.rint(values / steps) * steps


def _least_turned(
    gaussians: Gaussians, by_axis: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scales and the quaternions' x, y and z in the form that turns least, and `by_axis` alike."""
    nearest = abs(gaussians.rotations @ _CUBE.inv().as_quat(scalar_first=True).T).argmax(axis=1)
    turned = Rotation.from_quat(gaussians.rotations, scalar_first=True) * _CUBE[nearest]
    axes = abs(_CUBE.as_matrix()).argmax(axis=1)[nearest]
    scales, by_axis = (np.take_along_axis(a, axes, axis=1) for a in (gaussians.scales, by_axis))
    return scales, turned.as_quat(canonical=True)[:, :3], by_axis
