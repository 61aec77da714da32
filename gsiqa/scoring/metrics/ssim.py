"""SSIM (Wang et al., 2004) and MS-SSIM (Wang et al., 2003).

No library has the 3DGS script's form, the weighted sum, or the original's halving of odd sizes.
"""

from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from gsiqa.scoring.metrics.base import Grid, Metric, Picture, Scores, constant, luma
from gsiqa.scoring.metrics.blur import blurred, gaussian

RADIUS = 5
WINDOW = gaussian(RADIUS, deviation=1.5)
C1, C2 = 0.01**2, 0.03**2
SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)


class Similarity(NamedTuple):
    ssim: Scores
    structure: Scores
    """Without the term for brightness."""
    local: Tensor


class Windows:
    """A picture's local means and variances at one scale, and through `halved` at the next."""

    def __init__(self, values: Tensor) -> None:
        # Centred, so that float32 keeps the variance of bright, flat regions.
        self.values, self.centred = values, values - 0.5
        self.mean = blurred(self.centred, WINDOW)
        self.variance = blurred(self.centred.square(), WINDOW) - self.mean.square()
        self._compared: tuple[Windows, Similarity] | None = None

    @cached_property
    def halved(self) -> Windows:
        return Windows(F.avg_pool2d(self.values, 2, ceil_mode=True))

    def against(self, other: Windows) -> Similarity:
        if self._compared is None or self._compared[0] is not other:
            covariance = blurred(self.centred * other.centred, WINDOW) - self.mean * other.mean
            structure = (2 * covariance + C2) / (self.variance + other.variance + C2)
            own, others = self.mean + 0.5, other.mean + 0.5
            brightness = (2 * own * others + C1) / (own.square() + others.square() + C1)
            local = brightness * structure
            means = (local.mean((1, 2, 3)), structure.mean((1, 2, 3)))
            self._compared = other, Similarity(*means, local)
        return self._compared[1]


def _luma_windows(picture: Picture) -> Windows:
    return Windows(picture.once(luma) / 255)


def _padded_rgb_windows(picture: Picture) -> Windows:
    return Windows(F.pad(picture.rgb, [RADIUS] * 4))


class Ssim(Metric):
    smallest_side, perfect, glaring, margin = 2 * RADIUS + 1, 1.0, 0.5, RADIUS

    def forward(self, render: Picture, reference: Picture) -> Scores:
        return self.similarity(render, reference).ssim

    def grids(self, render: Picture, reference: Picture) -> list[Grid]:
        return [self.similarity(render, reference).local.mean(1)]

    def similarity(self, render: Picture, reference: Picture) -> Similarity:
        return render.once(_luma_windows).against(reference.once(_luma_windows))


class Ssim3dgs(Ssim):
    smallest_side, margin = 1, 0

    def similarity(self, render: Picture, reference: Picture) -> Similarity:
        return _padded_rgb_windows(render).against(reference.once(_padded_rgb_windows))


class MsSsim(Metric):
    smallest_side, perfect = 2 * RADIUS * 16 + 1, 1.0

    def forward(self, render: Picture, reference: Picture) -> Scores:
        own, other = render.once(_luma_windows), reference.once(_luma_windows)
        terms = []
        for _ in SCALE_WEIGHTS[1:]:
            terms.append(own.against(other).structure)
            own, other = own.halved, other.halved
        stacked = torch.stack([*terms, own.against(other).ssim], dim=1)
        return self.pooled(stacked, constant(SCALE_WEIGHTS, stacked.device))

    def pooled(self, terms: Tensor, weights: Tensor) -> Scores:
        # A negative term has no real power, and counts as no similarity.
        return terms.relu().pow(weights).prod(1)


class MsSsimSum(MsSsim):
    def pooled(self, terms: Tensor, weights: Tensor) -> Scores:
        return (terms * weights).sum(1) / weights.sum()
