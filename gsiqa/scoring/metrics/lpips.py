"""LPIPS 0.1 (Zhang et al., 2018). The libraries' forms run the reference anew for each render."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from gsiqa.backbones.weights import WeightStore
from gsiqa.runtime.hardware import Precision
from gsiqa.scoring.metrics.base import Grid, Metric, Picture, Scores
from gsiqa.scoring.metrics.deep_features import (
    MEAN,
    STD,
    DeepFeatures,
    alexnet,
    learned_weights,
    vgg,
)
from gsiqa.scoring.metrics.layers import Features, MaxPooling


class Lpips(Metric):
    smallest_side, perfect, glaring = 31, 0.0, 0.6

    def __init__(self, backbone: DeepFeatures, layers: str) -> None:
        super().__init__()
        self.backbone = backbone
        learned = learned_weights(f"lpips_models/{layers}.pth")
        self.weights = nn.ParameterList(
            learned[f"lin{i}.model.1.weight"].flatten() for i in range(5)
        )

    def forward(self, render: Picture, reference: Picture) -> Scores:
        sizes, totals = self.backbone.sizes(render), [render.rgb.new_zeros(())] * len(self.weights)
        for stage, piece in self._distances(render, reference):
            totals[stage] = totals[stage] + piece.sum((1, 2)) / math.prod(sizes[stage])
        return torch.stack(totals).sum(0)

    def grids(self, render: Picture, reference: Picture) -> list[Grid]:
        # Filled in place: kept pieces would pin the heap between the bands, a gigabyte at 4K.
        grids = [render.rgb.new_empty(len(render.rgb), *s) for s in self.backbone.sizes(render)]
        filled = [0] * len(grids)
        for stage, piece in self._distances(render, reference):
            grids[stage].narrow(1, filled[stage], piece.shape[1]).copy_(piece)
            filled[stage] += piece.shape[1]
        return grids

    def _distances(self, render: Picture, reference: Picture) -> Iterator[tuple[int, Grid]]:
        for stage, own, other in self.backbone.paired(render, reference):
            gap = _unit(own) - _unit(other)
            yield stage, (gap * gap) @ self.weights[stage]


class LpipsVgg(Lpips):
    def __init__(self, weights: WeightStore, device: torch.device, precision: Precision) -> None:
        super().__init__(DeepFeatures(vgg(weights, device, MaxPooling(2)), precision), "vgg")


class Lpips3dgs(Lpips):
    def __init__(self, weights: WeightStore, device: torch.device, precision: Precision) -> None:
        # The script passes 0 to 1 where LPIPS expects −1 to 1, so black is taken for mid-grey.
        mean, std = tuple(2 * each - 1 for each in MEAN), tuple(2 * each for each in STD)
        super().__init__(
            DeepFeatures(vgg(weights, device, MaxPooling(2)), precision, mean, std), "vgg"
        )


class LpipsAlex(Lpips):
    def __init__(self, weights: WeightStore) -> None:
        super().__init__(DeepFeatures(alexnet(weights)), "alex")


def _unit(features: Features) -> Tensor:
    return features * ((features * features).sum(3, keepdim=True) + 1e-20).rsqrt()
