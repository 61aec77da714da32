"""Compress a trained splat by pruning and vector quantisation, with no fine-tuning."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from gsiqa.runtime.seeds import generator_for
from gsiqa.splat.coded import CodedModel
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.quantise import quantise, significance, survivors


@dataclass(frozen=True)
class Setting:
    prune: float
    """The share of the Gaussians that is dropped."""
    shape_codes: int
    """The size of the codebook of shapes, and of that of rotations."""
    color_codes: int


class Codec:
    """Fits each codebook once, so that a parameter's effect is the same at all others' levels."""

    def __init__(self, gaussians: Gaussians, seed: int = 0) -> None:
        self.gaussians, self.weights = gaussians, _seen_from_the_middle(gaussians)
        self.sizes, shapes, rotations = _longest_axis_first(gaussians)
        colours = gaussians.harmonics.reshape(len(gaussians), -1)
        vectors = {"shapes": shapes, "rotations": rotations, "colours": colours}
        # A draw without replacement in proportion to weight: codes go where they are seen.
        luck = generator_for("codec", seed).exponential(size=len(gaussians))
        drawn = np.argsort(-self.weights / luck, kind="stable")
        self._quantised = cache(lambda name, size: quantise(vectors[name], size, drawn))

    def encode(self, setting: Setting) -> CodedModel:
        kept = survivors(self.weights, setting.prune)
        return CodedModel(
            self.gaussians.means[kept],
            self.sizes[kept],
            self.gaussians.opacities[kept],
            self._quantised("shapes", setting.shape_codes).take(kept),
            self._quantised("rotations", setting.shape_codes).take(kept),
            self._quantised("colours", setting.color_codes).take(kept),
            self.gaussians.antialiasing,
            self.gaussians.up,
        )


def _seen_from_the_middle(gaussians: Gaussians) -> Float[np.ndarray, " n"]:
    """Significance in perspective, or else the huge Gaussians of a far sky would outrank all."""
    distances = np.linalg.norm(gaussians.means - np.median(gaussians.means, axis=0), axis=1)
    subject = max(2 * float(np.median(distances)), 1e-9)
    return significance(gaussians) / np.square(distances.clip(min=subject))


def _longest_axis_first(gaussians: Gaussians) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sizes, shapes and rotations in one of the 48 forms that describe the same ellipsoid."""
    order = np.argsort(-gaussians.scales, axis=1, kind="stable")
    scales = np.take_along_axis(gaussians.scales, order, axis=1).clip(min=1e-12)
    axes = Rotation.from_quat(gaussians.rotations, scalar_first=True).as_matrix()
    axes = np.take_along_axis(axes, order[:, None], axis=2)
    axes[:, :, 2] = np.cross(axes[:, :, 0], axes[:, :, 1])
    w, x, y, z = Rotation.from_matrix(axes).as_quat(scalar_first=True).T
    # Half a turn about any of its axes changes nothing. Take the form that turns least.
    forms = np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]], np.float32)
    rotations = forms[abs(forms[:, 0]).argmax(axis=0), :, np.arange(len(w))]
    return scales[:, 0], scales / scales[:, :1], rotations * np.sign(rotations[:, :1])
