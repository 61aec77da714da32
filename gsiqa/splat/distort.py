"""What 3DGS codecs do to a model: prune it, and replace attributes by codebook entries."""

import math
import warnings
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.cluster.vq import kmeans2, vq

from gsiqa.splat.gaussians import Gaussians

FIT_SAMPLES = 4096


def significance(gaussians: Gaussians) -> Float[np.ndarray, " n"]:
    """Opacity times the largest section."""
    return gaussians.opacities * np.sort(gaussians.scales, axis=1)[:, 1:].prod(axis=1)


def survivors(weights: Float[np.ndarray, " n"], prune: float) -> np.ndarray:
    """The indices that are left when this share of the lightest is pruned; at least one."""
    ranked = np.argsort(weights, kind="stable")
    return np.sort(ranked[min(round(prune * len(weights)), len(weights) - 1) :])


def fit_codebook(sample: Float[np.ndarray, "n d"], size: int) -> Float[np.ndarray, "size d"]:
    """k-means, started from the first vectors of a shuffled sample."""
    with warnings.catch_warnings():
        # An empty cluster keeps its place, which only leaves one code unused.
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        return kmeans2(sample, sample[:size], iter=8, minit="matrix")[0]


def quantise_shapes(gaussians: Gaussians, codebook: int, rng: np.random.Generator) -> Gaussians:
    """One codebook for scales and one for rotations, as in CompGS."""
    # q and −q are one rotation, and must not be averaged to nothing.
    rotations = gaussians.rotations * np.where(gaussians.rotations[:, :1] < 0, -1, 1)
    return replace(
        gaussians,
        scales=_nearest_codes(gaussians.scales, codebook, rng),
        rotations=_nearest_codes(rotations, codebook, rng),
    )


def quantise_colours(gaussians: Gaussians, codebook: int, rng: np.random.Generator) -> Gaussians:
    flat = gaussians.harmonics.reshape(len(gaussians), -1)
    codes = _nearest_codes(flat, codebook, rng)
    return replace(gaussians, harmonics=codes.reshape(gaussians.harmonics.shape))


def stored_megabytes(gaussians: Gaussians, shape_codebook: int, colour_codebook: int) -> float:
    """Half-float positions and codebooks, 8-bit opacities and fixed-length indices."""
    index_bits = 2 * math.log2(shape_codebook) + math.log2(colour_codebook)
    codebooks = 2 * (7 * shape_codebook + gaussians.harmonics[0].size * colour_codebook)
    return (len(gaussians) * (7 + index_bits / 8) + codebooks) / 1e6


def _nearest_codes(
    vectors: Float[np.ndarray, "n d"], size: int, rng: np.random.Generator
) -> Float[np.ndarray, "n d"]:
    if size >= len(vectors):
        return vectors
    sample = vectors[rng.permutation(len(vectors))[: max(FIT_SAMPLES, 4 * size)]]
    codes = fit_codebook(sample, size)
    return codes[vq(vectors, codes)[0]]
