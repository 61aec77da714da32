"""A set of 3D Gaussians, with activations applied (not the logits that PLY files store)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float, Float32

MAX_GAUSSIANS = 50_000_000
ARRAYS = ("means", "scales", "rotations", "opacities", "harmonics")
COEFFICIENTS = (1, 4, 9, 16, 25)
"""How many spherical harmonics each degree has."""
DILATION = 0.3
"""Variance in pixels² added on the screen, so that no Gaussian falls between pixels."""
FAR_FROM_ORIGIN = 1e4
"""In Gaussians' sizes. Further out, rounding a position to single precision begins to show."""


@dataclass(frozen=True)
class Gaussians:
    means: Float[np.ndarray, "n 3"]
    """Single precision, like the rest, unless they are doubles far from the origin."""
    scales: Float32[np.ndarray, "n 3"]
    """Standard deviations along the Gaussian's own axes."""
    rotations: Float32[np.ndarray, "n 4"]
    """Quaternions as w, x, y, z."""
    opacities: Float32[np.ndarray, " n"]
    harmonics: Float32[np.ndarray, "n coefficients 3"]
    antialiasing: float | None = None
    """After anti-aliased training: the variance of the filter on the screen, in pixels²."""
    up: str | None = None
    """The upward axis, such as 'z' or '-y', where the file names one."""

    def __post_init__(self) -> None:
        doubles = _needs_doubles(np.asarray(self.means), np.asarray(self.scales))
        for name in ARRAYS:
            kind = np.float64 if doubles and name == "means" else np.float32
            object.__setattr__(self, name, np.ascontiguousarray(getattr(self, name), kind))

    def __len__(self) -> int:
        return len(self.means)

    @property
    def degree(self) -> int:
        return COEFFICIENTS.index(self.harmonics.shape[1])

    def take(self, indices: np.ndarray | slice) -> Gaussians:
        return replace(self, **{name: getattr(self, name)[indices] for name in ARRAYS})

    def sample(self, most: int) -> Gaussians:
        """At even steps."""
        return self.take(slice(None, None, -(-len(self) // most)))

    def with_degree(self, degree: int) -> Gaussians:
        """Higher harmonics are dropped, and missing ones are zero."""
        kept = self.harmonics[:, : COEFFICIENTS[degree]]
        missing = COEFFICIENTS[degree] - kept.shape[1]
        padded = np.pad(kept, ((0, 0), (0, missing), (0, 0))) if missing else kept
        return replace(self, harmonics=padded)

    @classmethod
    def join(cls, parts: Sequence[Gaussians]) -> Gaussians:
        if len(parts) == 1:
            return parts[0]
        degree = max(part.degree for part in parts)
        parts = [part.with_degree(degree) for part in parts]
        means, scales, rotations, opacities, harmonics = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ARRAYS
        )
        first = parts[0]
        return cls(means, scales, rotations, opacities, harmonics, first.antialiasing, first.up)


def check_count(count: int) -> None:
    """For readers, before they load anything."""
    if count <= 0:
        raise ValueError("it holds no Gaussians")
    if count > MAX_GAUSSIANS:
        raise ValueError(f"it holds {count:,} Gaussians, and the limit is {MAX_GAUSSIANS:,}")


def _needs_doubles(means: np.ndarray, scales: np.ndarray) -> bool:
    if means.dtype.kind != "f" or means.itemsize < 8 or not len(means):
        return False
    step = -(-len(means) // 1000)
    distance, size = (np.nan_to_num(abs(a[::step])).max(axis=1) for a in (means, scales))
    return bool(np.median(distance) / FAR_FROM_ORIGIN > np.median(size))
