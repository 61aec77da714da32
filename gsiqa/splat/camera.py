"""Pinhole cameras with COLMAP's axes: x right, y down, z forward."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

NEAR = 0.2
NOT_IDEAL = "Lens distortion and off-centre principal points are ignored, as in the original 3DGS."


@dataclass(frozen=True)
class Camera:
    position: Float[np.ndarray, "3"]
    rotation: Float[np.ndarray, "3 3"]
    """Camera to world: the columns are the camera's axes."""
    fx: float
    fy: float
    width: int
    height: int
    near: float = NEAR
    """Gaussians at a smaller depth are not drawn. The default is the original 3DGS's."""

    @classmethod
    def looking_at(
        cls,
        position: ArrayLike,
        target: ArrayLike,
        width: int,
        height: int,
        fov_degrees: float,
        up: ArrayLike = (0, 0, 1),
    ) -> Camera:
        """An upright camera. The field of view is horizontal."""
        position = np.asarray(position, dtype=float)
        forward = np.asarray(target) - position
        right = np.cross(forward, np.asarray(up))
        axes = np.stack([right, np.cross(forward, right), forward], axis=1)
        focal = width / 2 / float(np.tan(np.radians(fov_degrees) / 2))
        return cls(position, axes / np.linalg.norm(axes, axis=0), focal, focal, width, height)

    @property
    def direction(self) -> Float[np.ndarray, "3"]:
        return self.rotation[:, 2]

    def resized(self, width: int, height: int | None = None) -> Camera:
        """With the same horizontal field of view. A height of another shape crops or extends."""
        zoom = width / self.width
        exact = self.height * zoom
        height = height or max(1, round(exact))
        # A downscaled photograph keeps its whole view although its height was rounded.
        zoom_y = height / self.height if abs(height - exact) <= 1 else zoom
        return replace(self, fx=self.fx * zoom, fy=self.fy * zoom_y, width=width, height=height)


@dataclass(frozen=True)
class CameraList:
    """One file's cameras, under the names that it gives them."""

    cameras: list[tuple[str, Camera]]
    notes: Sequence[str] = ()
    ids: Sequence[int] = ()
    held_out: frozenset[str] | None = None
