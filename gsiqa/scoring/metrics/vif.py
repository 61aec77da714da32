"""Visual information fidelity (Sheikh and Bovik, 2006), in its steerable-pyramid form."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import torch
import torch.nn.functional as F
from pyrtools import steerable_filters
from torch import Tensor

from gsiqa.scoring.metrics.base import Metric, Picture, Scores, in_float64, luma

BLOCK = 3
NOISE = 0.4
"""The variance of the viewer's own noise, on a scale of 255."""
TINY = 1e-15
RADII = (8, 4, 2, 1)
"""Of the window in which each level's distortion is estimated, finest level first."""
ORIENTATIONS = [0, 3]
"""Horizontal and vertical, of the pyramid's six."""


class ReferenceBand:
    """One subband of the reference, as a Gaussian scale mixture of 3×3 blocks."""

    def __init__(self, values: Tensor, radius: int) -> None:
        self.values, self.radius = values, radius
        self.margin = -(-radius // BLOCK)
        self.mean = self._window_mean(values)
        self.variance = (self._window_mean(values.square()) - self.mean.square()).relu()

        height, width = (side - BLOCK + 1 for side in values.shape[-2:])
        offsets = list(product(range(BLOCK), repeat=2))
        every = torch.stack([values[:, y : y + height, x : x + width] for y, x in offsets], dim=1)
        centred = every.flatten(2) - every.mean((2, 3))[..., None]
        covariance = centred @ centred.mT / centred.shape[-1]
        blocks = self._inner(every[..., ::BLOCK, ::BLOCK]).flatten(2)
        inverse = torch.linalg.pinv(covariance, atol=TINY, hermitian=True)
        scale = ((inverse @ blocks) * blocks).mean(1, keepdim=True)
        self.signal = (torch.linalg.eigvalsh(covariance)[..., None] * scale).relu()
        self.information = (self.signal / NOISE).log1p().sum((1, 2))

    def information_kept(self, values: Tensor) -> Scores:
        """What passes a channel of gain and noise that turns this band into `values`."""
        mean = self._window_mean(values)
        variance = self._window_mean(values.square()) - mean.square()
        covariance = self._window_mean(values * self.values) - mean * self.mean
        gain = (covariance / (self.variance + TINY)).relu() * (self.variance > TINY)
        noise = (variance - gain * covariance).relu()
        passed = (gain.square() / (noise + NOISE)).flatten(1)[:, None]
        return (passed * self.signal).log1p().sum((1, 2))

    def _inner(self, blocks: Tensor) -> Tensor:
        return blocks[..., self.margin : -self.margin, self.margin : -self.margin]

    def _window_mean(self, values: Tensor) -> Tensor:
        """Around the centre of each inner block."""
        border, side = self.margin * BLOCK + BLOCK // 2 - self.radius, 2 * self.radius + 1
        height, width = values.shape[-2:]
        values = values[:, border : height - border, border : width - border]
        return values.unfold(1, side, BLOCK).sum(-1).unfold(2, side, BLOCK).sum(-1) / side**2


class Vif(Metric):
    smallest_side, perfect = 72, 1.0
    undefined = "a reference without detail"
    first_low: Tensor
    low: Tensor
    oriented: Tensor

    def __init__(self) -> None:
        super().__init__()
        filters = steerable_filters("sp5_filters")
        oriented = filters["bfilts"].T[ORIENTATIONS].reshape(-1, 7, 7).transpose(0, 2, 1)
        named = {
            "first_low": [filters["lo0filt"]],
            "low": [filters["lofilt"]],
            "oriented": oriented,
        }
        for name, kernels in named.items():
            self.register_buffer(name, torch.tensor(np.array(kernels)).float()[:, None])

    def forward(self, render: Picture, reference: Picture) -> Scores:
        bands = reference.once(self._modelled)
        pairs = zip(bands, self._bands(render), strict=True)
        kept = torch.stack([band.information_kept(values) for band, (values, _) in pairs]).sum(0)
        whole = torch.stack([band.information for band in bands]).sum(0)
        return torch.where(whole > 1e-3, kept / whole, torch.nan).float().to(render.rgb.device)

    def _modelled(self, reference: Picture) -> list[ReferenceBand]:
        return [ReferenceBand(*band) for band in self._bands(reference)]

    def _bands(self, picture: Picture) -> Iterator[tuple[Tensor, int]]:
        low = _filtered(picture.once(luma), self.first_low)
        for level, radius in enumerate(RADII):
            low = _filtered(low, self.low, stride=2) if level else low
            height, width = (side - side % BLOCK for side in low.shape[-2:])
            for band in _filtered(low, self.oriented)[..., :height, :width].unbind(1):
                # In float32, rounding in flat regions would pass for signal.
                yield in_float64(band).contiguous(), radius


def _filtered(values: Tensor, kernels: Tensor, stride: int = 1) -> Tensor:
    padded = F.pad(values, [kernels.shape[-1] // 2] * 4, mode="reflect")
    return F.conv2d(padded, kernels, stride=stride)
