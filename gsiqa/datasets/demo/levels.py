"""The demo codec: four geometry levels by four colour levels, level 4 being the default."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gsiqa.runtime.seeds import generator_for
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.quantise import quantise, significance, survivors

GEOMETRY = {1: (0.72, 2), 2: (0.55, 8), 3: (0.35, 32), 4: (0.05, 512)}
"""The share pruned, and the size of the scale and rotation codebooks."""
COLOUR = {1: 3, 2: 8, 3: 32, 4: 1024}
"""The size of the spherical-harmonics codebook."""
DEFAULT = 4


@dataclass(frozen=True)
class Compressed:
    geometry_level: int
    color_level: int
    gaussians: Gaussians
    size_mb: float


def compress_all_levels(scene: Gaussians, name: str, seed: int) -> Iterator[Compressed]:
    rng = generator_for("codec", name, seed)

    def coded(values: np.ndarray, size: int) -> np.ndarray:
        flat = values.reshape(len(values), -1)
        return quantise(flat, size, rng.permutation(len(flat))).vectors.reshape(values.shape)

    colours = {level: coded(scene.harmonics, size) for level, size in COLOUR.items()}
    for geometry_level, (prune, codebook) in GEOMETRY.items():
        kept = survivors(significance(scene), prune)
        pruned = scene.take(kept)
        # q and −q are one rotation, and must not be averaged to nothing.
        rotations = pruned.rotations * np.where(pruned.rotations[:, :1] < 0, -1, 1)
        scales, rotations = coded(pruned.scales, codebook), coded(rotations, codebook)
        for color_level, harmonics in colours.items():
            model = replace(pruned, scales=scales, rotations=rotations, harmonics=harmonics[kept])
            size = _megabytes(model, codebook, COLOUR[color_level])
            yield Compressed(geometry_level, color_level, model, size)


def _megabytes(gaussians: Gaussians, shape_codes: int, colour_codes: int) -> float:
    """Half-float positions and codebooks, 8-bit opacities and fixed-length indices."""
    index_bits = 2 * math.log2(shape_codes) + math.log2(colour_codes)
    codebooks = 2 * (7 * shape_codes + gaussians.harmonics[0].size * colour_codes)
    return (len(gaussians) * (7 + index_bits / 8) + codebooks) / 1e6
