"""Unit quaternions stored without their largest component."""

import numpy as np
from jaxtyping import Float, Integer


def with_largest(
    others: Float[np.ndarray, "n 3"], place: Integer[np.ndarray, " n"]
) -> Float[np.ndarray, "n 4"]:
    is_largest = np.arange(4) == place[:, None]
    quaternions = np.empty((len(others), 4), np.float32)
    quaternions[is_largest] = np.sqrt((1 - np.square(others).sum(axis=1)).clip(min=0))
    quaternions[~is_largest] = others.ravel()
    return quaternions


def without_largest(
    quaternions: Float[np.ndarray, "n 4"],
) -> tuple[Float[np.ndarray, "n 3"], Integer[np.ndarray, " n"]]:
    """The other three, of the sign that makes the largest positive, and its place."""
    place = abs(quaternions).argmax(axis=1)
    is_largest = np.arange(4) == place[:, None]
    factor = np.sign(quaternions[is_largest]) / np.linalg.norm(quaternions, axis=1)
    return quaternions[~is_largest].reshape(-1, 3) * factor[:, None], place
