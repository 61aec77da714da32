"""A set of 3D Gaussians, with activations applied (not the logits that PLY files store)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from jaxtyping import Float32

MAX_GAUSSIANS = 50_000_000


@dataclass(frozen=True)
class Gaussians:
    means: Float32[np.ndarray, "n 3"]
    scales: Float32[np.ndarray, "n 3"]
    """Standard deviations along the Gaussian's own axes."""
    rotations: Float32[np.ndarray, "n 4"]
    """Quaternions as w, x, y, z."""
    opacities: Float32[np.ndarray, " n"]
    harmonics: Float32[np.ndarray, "n coefficients 3"]
    """Spherical harmonics of degree 0 to 3: 1, 4, 9 or 16 coefficients."""

    def __post_init__(self) -> None:
        for field in fields(self):
            array = np.ascontiguousarray(getattr(self, field.name), dtype=np.float32)
            object.__setattr__(self, field.name, array)

    def __len__(self) -> int:
        return len(self.means)

    def take(self, indices: np.ndarray) -> Gaussians:
        return Gaussians(*(getattr(self, field.name)[indices] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Gaussians]) -> Gaussians:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def check_count(count: int) -> None:
    """For readers, before they load anything."""
    if not count:
        raise ValueError("it holds no Gaussians")
    if count > MAX_GAUSSIANS:
        raise ValueError(f"it holds {count:,} Gaussians, and the limit is {MAX_GAUSSIANS:,}")
