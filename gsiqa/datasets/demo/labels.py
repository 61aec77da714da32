"""The demo's labels. They are computed from the reference; no person rated these renders."""

import numpy as np
from jaxtyping import UInt8

type Picture = UInt8[np.ndarray, "height width 3"]

# BT.601 luma, then the two chroma axes.
_TO_YUV = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
).T


def computed_score(render: Picture, reference: Picture) -> float:
    """10 · exp(−(s + c)), from 10 for an exact copy towards 0.

    s is the mean squared error of the luma gradients and c that of the chroma, each divided
    by the reference's own variance, so that plain and busy scenes share one scale.
    """
    seen, true = render.astype(np.float32) @ _TO_YUV, reference.astype(np.float32) @ _TO_YUV
    true_edges, true_chroma = _edges(true[..., 0]), true[..., 1:]
    structure = _power(_edges(seen[..., 0]) - true_edges) / _power(true_edges)
    colour = _power(seen[..., 1:] - true_chroma) / _power(
        true_chroma - true_chroma.mean(axis=(0, 1))
    )
    return float(10 * np.exp(-(structure + colour)))


def _edges(luma: np.ndarray) -> np.ndarray:
    return np.stack([luma[1:, 1:] - luma[:-1, 1:], luma[1:, 1:] - luma[1:, :-1]])


def _power(values: np.ndarray) -> float:
    return float(np.square(values).mean())
