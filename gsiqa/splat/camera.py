"""Pinhole cameras with COLMAP's axes: x right, y down, z forward."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Camera:
    position: Float[np.ndarray, "3"]
    rotation: Float[np.ndarray, "3 3"]
    """Camera to world: the columns are the camera's axes."""
    fx: float
    fy: float
    width: int
    height: int

    @classmethod
    def looking_at(
        cls, position: ArrayLike, target: ArrayLike, width: int, height: int, fov_degrees: float
    ) -> "Camera":
        """An upright camera in a world whose z axis points up; the field of view is horizontal."""
        position = np.asarray(position, dtype=float)
        forward = np.asarray(target) - position
        right = np.cross(forward, (0, 0, 1))
        axes = np.stack([right, np.cross(forward, right), forward], axis=1)
        focal = width / 2 / float(np.tan(np.radians(fov_degrees) / 2))
        return cls(position, axes / np.linalg.norm(axes, axis=0), focal, focal, width, height)
