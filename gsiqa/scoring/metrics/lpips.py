"""LPIPS 0.1 (Zhang et al., 2018). The libraries' forms run the reference anew for each render."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from gsiqa.backbones.weights import WeightStore
from gsiqa.scoring.metrics import deep_features
from gsiqa.scoring.metrics.base import Grid, Metric, Picture, Scores
from gsiqa.scoring.metrics.deep_features import DeepFeatures, Features, in_pieces


class Lpips(Metric):
    smallest_side, perfect, glaring = 31, 0.0, 0.6

    def __init__(self, backbone: DeepFeatures, layers: str) -> None:
        super().__init__()
        self.backbone = backbone
        learned = deep_features.learned_weights(f"lpips_models/{layers}.pth")
        self.weights = nn.ParameterList(
            learned[f"lin{i}.model.1.weight"].flatten() for i in range(5)
        )

    def forward(self, render: Picture, reference: Picture) -> Scores:
        return torch.stack([grid.mean((1, 2)) for grid in self.grids(render, reference)]).sum(0)

    def grids(self, render: Picture, reference: Picture) -> list[Grid]:
        stages = zip(self.features(render), reference.once(self._kept), self.weights, strict=True)
        return [_distance(*stage) for stage in stages]

    def features(self, picture: Picture) -> Iterator[Features]:
        return self.backbone(picture)

    def _kept(self, reference: Picture) -> list[Features]:
        return list(self.features(reference))


class LpipsVgg(Lpips):
    def __init__(self, weights: WeightStore, device: torch.device) -> None:
        super().__init__(deep_features.vgg(weights, device), "vgg")


class Lpips3dgs(LpipsVgg):
    def features(self, picture: Picture) -> Iterator[Features]:
        # The script passes 0 to 1 where LPIPS expects −1 to 1, so black is taken for mid-grey.
        return self.backbone(Picture((picture.rgb + 1) / 2))


class LpipsAlex(Lpips):
    def __init__(self, weights: WeightStore) -> None:
        super().__init__(deep_features.alexnet(weights), "alex")


def _distance(render: Features, reference: Features, weights: Tensor) -> Grid:
    pieces = in_pieces(render, reference)
    return torch.cat([(_unit(a) - _unit(b)).square() @ weights for a, b in pieces], 1)


def _unit(features: Features) -> Features:
    return features * (features.square().sum(3, keepdim=True) + 1e-20).rsqrt()
