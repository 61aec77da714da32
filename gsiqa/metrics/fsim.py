"""The feature similarity index with colour, FSIMc (Zhang et al., 2011), through piq."""

import piq
import torch
import torch.nn.functional as F
from torch import Tensor

from gsiqa.metrics.base import Metric, Picture, Scores


class Fsim(Metric):
    smallest_side, perfect = 8, 1.0
    undefined = "two pictures without detail"

    def forward(self, render: Picture, reference: Picture) -> Scores:
        renders, references = torch.broadcast_tensors(_shrunk(render), reference.once(_shrunk))
        return piq.fsim(renders, references, reduction="none")


def _shrunk(picture: Picture) -> Tensor:
    """To about 256 pixels, with the original's alignment. piq's differs from 640 pixels up."""
    factor = max(1, int(min(picture.rgb.shape[-2:]) / 256 + 0.5))
    padded = F.pad(picture.rgb, [(factor - 1) // 2, factor // 2] * 2)
    return F.avg_pool2d(padded, factor).clamp(0, 1)
