"""Move, turn, mirror and stretch Gaussians, with their harmonics."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import fill_basis


def transformed(
    gaussians: Gaussians, matrix: Float[np.ndarray, "3 3"], shift: ArrayLike = 0
) -> Gaussians:
    """Each point p goes to matrix @ p + shift."""
    if np.array_equal(matrix, np.eye(3)) and not np.any(shift):
        return gaussians
    left, stretch, right = np.linalg.svd(matrix)
    turn = left @ right
    if np.ptp(stretch) <= 1e-5 * stretch[0]:
        # An ellipsoid is its own image through its centre, so a mirror acts on it as a rotation.
        w, x, y, z = Rotation.from_matrix(turn * np.linalg.det(turn)).as_quat(scalar_first=True)
        product = np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]])
        scales, rotations = gaussians.scales * stretch[0], gaussians.rotations @ product
    else:
        axes, scales, _ = np.linalg.svd(matrix @ scaled_axes(gaussians))
        axes *= np.linalg.det(axes)[:, None, None]
        rotations = Rotation.from_matrix(axes).as_quat(scalar_first=True)
    mixing = _mixing(turn, gaussians.harmonics.shape[1]).astype(np.float32)
    return replace(
        gaussians,
        means=gaussians.means @ matrix.T.astype(float) + shift,
        scales=scales,
        rotations=rotations,
        harmonics=mixing @ gaussians.harmonics,
        up=None,
    )


def scaled_axes(gaussians: Gaussians) -> Float[np.ndarray, "n 3 3"]:
    """As columns. Times its transpose, it is the covariance."""
    axes = Rotation.from_quat(gaussians.rotations, scalar_first=True).as_matrix()
    return axes * gaussians.scales[:, None]


def _mixing(turn: Float[np.ndarray, "3 3"], count: int) -> Float[np.ndarray, "count count"]:
    """The coefficients that show in each turned direction what the old ones showed in the old."""
    directions = np.random.default_rng(0).normal(size=(4 * count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    bases = np.empty((2, len(directions), 25), np.float32)
    for basis, each in zip(bases, (directions @ turn.T, directions), strict=True):
        for values, (x, y, z) in zip(basis, each, strict=True):
            fill_basis(x, y, z, values)
    # Rounded, so that swapping or negating axes loses nothing in the bands where it need not.
    return np.linalg.lstsq(*bases[:, :, :count].astype(float))[0].round(6)
