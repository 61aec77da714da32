"""The feature similarity index with colour, FSIMc (Zhang et al., 2011), through piq."""

import piq
import torch
import torch.nn.functional as F
from torch import Tensor

from gsiqa.scoring.metrics.base import Metric, Picture, Scores


class Fsim(Metric):
    smallest_side, perfect = 8, 1.0
    undefined = "two pictures without detail"

    def forward(self, render: Picture, reference: Picture) -> Scores:
        renders, references = torch.broadcast_tensors(_shrunk(render), reference.once(_shrunk))
        renders = _off_the_kinks(renders) if renders.requires_grad else renders
        # piq takes a median. A GPU may report any of its tied places, which strict determinism
        # refuses, though the value is the same.
        strictness = torch.get_deterministic_debug_mode()
        torch.set_deterministic_debug_mode("default")
        try:
            return piq.fsim(renders, references, reduction="none")
        finally:
            torch.set_deterministic_debug_mode(strictness)


def _shrunk(picture: Picture) -> Tensor:
    """To about 256 pixels, with the original's alignment. piq's differs from 640 pixels up."""
    factor = max(1, int(min(picture.rgb.shape[-2:]) / 256 + 0.5))
    padded = F.pad(picture.rgb, [(factor - 1) // 2, factor // 2] * 2)
    return F.avg_pool2d(padded, factor).clamp(0, 1)


def _off_the_kinks(pixels: Tensor) -> Tensor:
    """FSIM takes the lengths of edges, which have no gradient where they are exactly zero."""
    noise = torch.rand(pixels.shape[1:], generator=torch.Generator().manual_seed(0))
    dithered = pixels.lerp(noise.to(pixels.device), 1e-4)
    dithered.register_hook(torch.nan_to_num)
    return dithered
