"""BRISQUE (Mittal et al., 2012): piq's distribution fits, under the authors' regressor.

`piq.brisque` itself unpickles a download on every call, and lets rounding decide flat regions.
"""

import torch
import torch.nn.functional as F
from piq.brisque import _aggd_parameters, _ggd_parameters, _scale_features
from piq.functional import imresize
from torch import Tensor

from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.scoring.metrics.base import Metric, Picture, Scores, luma
from gsiqa.scoring.metrics.blur import blurred, gaussian

NAME = "brisque_svm_weights"
URL = f"https://github.com/photosynthesis-team/piq/releases/download/v0.4.0/{NAME}.pt"
GAMMA, OFFSET = 0.05, 153.591
WINDOW = gaussian(radius=3, deviation=7 / 6)
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (-1, 1))


class Brisque(Metric):
    smallest_side = 16
    undefined = "a picture without detail"
    coefficients: Tensor
    support: Tensor

    def __init__(self, weights: WeightStore) -> None:
        super().__init__()
        coefficients, support = read_tensors(weights.url(NAME, URL))
        self.register_buffer("coefficients", coefficients.double().flatten())
        self.register_buffer("support", support.double())

    def forward(self, render: Picture, reference: None) -> Scores:
        return torch.cat([self._one(grey[None]) for grey in render.once(luma).double()]).float()

    def _one(self, grey: Tensor) -> Scores:
        try:
            features = torch.stack([*_features(grey), *_features(imresize(grey, 0.5))], dim=-1)
        except AssertionError:
            return grey.new_full((1,), torch.nan)
        distances = (_scale_features(features)[:, None] - self.support).square().sum(-1)
        return (-GAMMA * distances).exp() @ self.coefficients + OFFSET


def _features(grey: Tensor) -> list[Tensor]:
    padded = F.pad(grey, [len(WINDOW) // 2] * 4)
    mean = blurred(padded, WINDOW)
    contrast = (grey - mean) / ((blurred(padded.square(), WINDOW) - mean.square()).abs().sqrt() + 1)
    # The fits count values by sign, and in a flat region only rounding would give them one.
    contrast = F.hardshrink(contrast, 1e-9)
    shape, spread = _ggd_parameters(contrast)
    features = [shape, spread.square()]
    for shift in NEIGHBOURS:
        shape, left, right = _aggd_parameters(contrast * contrast.roll(shift, (-2, -1)))
        first, second, third = ((order / shape).lgamma() for order in (1, 2, 3))
        skew = (right - left) * (second - (first + third) / 2).exp()
        features += [shape, skew, left.square(), right.square()]
    return features
