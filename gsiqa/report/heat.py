"""A quality map drawn over its picture."""

import numpy as np
from matplotlib import colormaps
from PIL import Image

from gsiqa.media.base import Frame

CAPTION = (
    "Grey where a cell scores as the best training label did; through red to yellow as it "
    "falls to the worst."
)


def overlay(frame: Frame, loss: np.ndarray, cell: int) -> Frame:
    """On one fixed scale, so that two maps can be compared. `loss` runs from 0 to 1."""
    height, width = frame.shape[:2]
    cells = Image.fromarray(loss.astype(np.float32))
    box = (0, 0, width / cell, height / cell)
    smooth = np.asarray(cells.resize((width, height), Image.Resampling.BILINEAR, box)).clip(0, 1)
    colour = colormaps["inferno"](0.25 + 0.75 * smooth, bytes=True)[..., :3]
    opacity = 0.75 * smooth[..., None]
    return (frame.mean(2, keepdims=True) * (1 - opacity) + colour * opacity).astype(np.uint8)
