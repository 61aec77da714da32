"""LPIPS 0.1 (Zhang et al., 2018). The libraries' forms run the reference anew for each render."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from gsiqa.backbones.weights import WeightStore
from gsiqa.scoring.metrics import trunks
from gsiqa.scoring.metrics.base import Metric, Picture, Scores
from gsiqa.scoring.metrics.pieces import in_pieces


class Lpips(Metric):
    smallest_side, perfect = 31, 0.0

    def __init__(self, trunk: trunks.Trunk, layers: str) -> None:
        super().__init__()
        self.trunk = trunk
        learned = trunks.learned_weights(f"lpips_models/{layers}.pth")
        self.weights = nn.ParameterList(
            learned[f"lin{i}.model.1.weight"].flatten() for i in range(5)
        )

    def forward(self, render: Picture, reference: Picture) -> Scores:
        stages = zip(self.features(render), reference.once(self._kept), self.weights, strict=True)
        return torch.stack([_distance(*stage) for stage in stages]).sum(0)

    def features(self, picture: Picture) -> Iterator[Tensor]:
        return self.trunk(picture)

    def _kept(self, reference: Picture) -> list[Tensor]:
        return list(self.features(reference))


class LpipsVgg(Lpips):
    def __init__(self, weights: WeightStore, device: torch.device) -> None:
        super().__init__(trunks.vgg(weights, device), "vgg")


class Lpips3dgs(LpipsVgg):
    def features(self, picture: Picture) -> Iterator[Tensor]:
        # The script passes 0 to 1 where LPIPS expects −1 to 1, so black is taken for mid-grey.
        return self.trunk(Picture((picture.rgb + 1) / 2))


class LpipsAlex(Lpips):
    def __init__(self, weights: WeightStore) -> None:
        super().__init__(trunks.alexnet(weights), "alex")


def _distance(render: Tensor, reference: Tensor, weights: Tensor) -> Scores:
    pieces = in_pieces(2, render.flatten(2), reference.flatten(2))
    return torch.cat([weights @ (_unit(a) - _unit(b)).square() for a, b in pieces], 1).mean(1)


def _unit(features: Tensor) -> Tensor:
    return features * (features.square().sum(1, keepdim=True) + 1e-20).rsqrt()
