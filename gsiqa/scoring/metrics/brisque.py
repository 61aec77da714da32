"""BRISQUE (Mittal et al., 2012), under the authors' regressor.

`piq.brisque` unpickles a download on every call, and lets rounding decide flat regions.
"""

from functools import cache

import torch
import torch.nn.functional as F
from piq.functional import imresize
from torch import Tensor

from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.scoring.metrics.base import Metric, Picture, Scores, in_float64, luma
from gsiqa.scoring.metrics.blur import blurred, gaussian

NAME = "brisque_svm_weights"
URL = f"https://github.com/photosynthesis-team/piq/releases/download/v0.4.0/{NAME}.pt"
GAMMA, OFFSET = 0.05, 153.591
WINDOW = gaussian(radius=3, deviation=7 / 6)
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (-1, 1))
# Each feature's range over the authors' training pictures, which their regressor sees as −1 to 1.
# fmt: off
LOWEST = (
    0.338, 0.017204, 0.236, -0.123884, 0.000155, 0.001122, 0.244, -0.123586, 0.000152, 0.000975,
    0.249, -0.135687, 0.000174, 0.000913, 0.258, -0.143408, 0.000179, 0.000888, 0.471, 0.012809,
    0.218, -0.094876, 0.000015, 0.001272, 0.222, -0.115772, 0.000016, 0.001374, 0.227, -0.117188,
    0.00003, 0.001122, 0.228, -0.12243, 0.000028, 0.001118,
)
HIGHEST = (
    10, 0.806612, 1.642, 0.20293, 0.712298, 0.470257, 1.641, 0.179083, 0.710456, 0.470984, 1.555,
    0.100858, 0.684173, 0.534174, 1.561, 0.100486, 0.685696, 0.536508, 3.264, 0.703171, 1.046,
    0.187459, 0.442057, 0.40803, 1.042, 0.162604, 0.444362, 0.40243, 0.996, 0.098323, 0.531903,
    0.369589, 0.99, 0.098658, 0.530092, 0.370399,
)
# fmt: on


class Brisque(Metric):
    smallest_side = 16
    undefined = "a picture without detail"

    def __init__(self, weights: WeightStore) -> None:
        super().__init__()
        coefficients, support = read_tensors(weights.url(NAME, URL))
        # Not buffers: 36 features are soon regressed on the CPU, which always has float64.
        self.coefficients, self.support = coefficients.double().flatten(), support.double()

    def forward(self, render: Picture, reference: None) -> Scores:
        scores = [self._one(grey[None]) for grey in in_float64(render.once(luma))]
        return torch.stack(scores).float().to(render.rgb.device)

    def _one(self, grey: Tensor) -> Tensor:
        features = torch.stack([*_features(grey), *_features(imresize(grey, 0.5))]).cpu()
        lowest, highest = features.new_tensor([LOWEST, HIGHEST])
        scaled = 2 * (features - lowest) / (highest - lowest) - 1
        return (-GAMMA * (scaled - self.support).square().sum(1)).exp() @ self.coefficients + OFFSET


def _features(grey: Tensor) -> list[Tensor]:
    """Generalised Gaussians, fitted by their moments. NaN where one side has no values."""
    padded = F.pad(grey, [len(WINDOW) // 2] * 4)
    mean = blurred(padded, WINDOW)
    contrast = (grey - mean) / ((blurred(padded.square(), WINDOW) - mean.square()).abs().sqrt() + 1)
    # The fits count values by sign, and in a flat region only rounding would give them one.
    contrast = F.hardshrink(contrast, 1e-9)
    shapes, ratios = _moment_ratios(grey.device)
    power = contrast.square().mean()
    features = [shapes[(power / contrast.abs().mean() ** 2 - 1 / ratios).abs().argmin()], power]
    for shift in NEIGHBOURS:
        products = contrast * contrast.roll(shift, (-2, -1))
        sides = products.clamp(max=0), products.clamp(min=0)
        left, right = ((side.square().sum() / side.count_nonzero()).sqrt() for side in sides)
        lean, ratio = left / right, products.abs().mean() ** 2 / products.square().mean()
        best = (ratio * (lean**3 + 1) * (lean + 1) / (lean**2 + 1) ** 2 - ratios).abs().argmin()
        features += [shapes[best], (right - left) * ratios[best].sqrt(), left**2, right**2]
    return features


@cache
def _moment_ratios(device: torch.device) -> tuple[Tensor, Tensor]:
    """The authors' grid of shapes, and for each the squared mean magnitude over the variance."""
    shapes = torch.arange(200, 10_001, dtype=torch.float64, device=device) / 1000
    first, second, third = ((order / shapes).lgamma() for order in (1, 2, 3))
    return shapes, (2 * second - first - third).exp()
