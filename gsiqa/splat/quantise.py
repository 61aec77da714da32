"""What 3DGS codecs do to a model: prune it, and replace attributes by codebook entries."""

import threading
import warnings
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Integer
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial import KDTree

from gsiqa.splat.gaussians import Gaussians

FIT_SAMPLES = 4096
_filters = threading.Lock()
"""Threads share the filters of warnings, and would undo each other's."""


@dataclass(frozen=True)
class Quantised:
    """Vectors as a codebook, and each vector's place in it."""

    codes: Float[np.ndarray, "size d"]
    indices: Integer[np.ndarray, " n"]

    @property
    def vectors(self) -> Float[np.ndarray, "n d"]:
        return self.codes[self.indices]

    def take(self, kept: np.ndarray) -> Quantised:
        used, indices = np.unique(self.indices[kept], return_inverse=True)
        return Quantised(self.codes[used], indices)


def significance(gaussians: Gaussians) -> Float[np.ndarray, " n"]:
    """Opacity times the largest section."""
    return gaussians.opacities * np.sort(gaussians.scales, axis=1)[:, 1:].prod(axis=1)


def survivors(weights: Float[np.ndarray, " n"], prune: float) -> np.ndarray:
    """The indices that are left when this share of the lightest is pruned; at least one."""
    ranked = np.argsort(weights, kind="stable")
    return np.sort(ranked[min(round(prune * len(weights)), len(weights) - 1) :])


def cluster_centres(sample: Float[np.ndarray, "n d"], count: int, steps: int = 10) -> np.ndarray:
    """By k-means, from the sample's first vectors."""
    with _filters, warnings.catch_warnings():
        # An empty cluster keeps its place, which only leaves one centre unused.
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        return kmeans2(sample, sample[:count], iter=steps, minit="matrix")[0]


def quantise(
    vectors: Float[np.ndarray, "n d"], size: int, shuffled: Integer[np.ndarray, " n"]
) -> Quantised:
    """By k-means, fitted to the vectors that come first in the shuffled order."""
    if size >= len(vectors):
        return Quantised(vectors, np.arange(len(vectors)))
    sample = vectors[shuffled[: max(FIT_SAMPLES, 4 * size)]]
    codes = cluster_centres(sample, size, steps=8)
    if vectors.shape[1] <= 4:
        return Quantised(codes, KDTree(codes).query(vectors)[1])
    # SciPy holds every distance at once, which for a whole scene is gigabytes.
    parts = np.array_split(vectors, -(-len(vectors) // 1024))
    return Quantised(codes, np.concatenate([vq(part, codes)[0] for part in parts]))
