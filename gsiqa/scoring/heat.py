"""A quality map drawn over its picture."""

import numpy as np
from matplotlib import colormaps
from PIL import Image

from gsiqa.media.base import Frame

CAPTION = (
    "Grey where a cell scores as the best training label did, red where it scores as the worst, "
    "and towards yellow beyond that."
)


def overlay(frame: Frame, loss: np.ndarray, cell: int) -> Frame:
    """On one fixed scale, so that two maps can be compared. The worst label's `loss` is 1."""
    height, width = frame.shape[:2]
    cells = Image.fromarray(loss.astype(np.float32))
    box = (0, 0, width / cell, height / cell)
    smooth = np.asarray(cells.resize((width, height), Image.Resampling.BILINEAR, box)).clip(0)
    # A few bad cells can carry a frame's whole loss, so the scale has no end.
    colour = colormaps["inferno"](0.25 + 0.75 * smooth / (smooth + 1.5), bytes=True)[..., :3]
    opacity = 0.7 * smooth.clip(max=1)[..., None]
    return (frame.mean(2, keepdims=True) * (1 - opacity) + colour * opacity).astype(np.uint8)
