"""DISTS (Ding et al., 2020). The libraries' forms run the reference anew for each render."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.backbones.weights import WeightStore
from gsiqa.scoring.metrics import deep_features
from gsiqa.scoring.metrics.base import Metric, Picture, Scores, rounded
from gsiqa.scoring.metrics.deep_features import Features, by_position, in_pieces

STABILISER = 1e-6


class Channels(NamedTuple):
    values: Features
    mean: Float[Tensor, "batch 1 channels"]
    variance: Float[Tensor, "batch 1 channels"]


class Dists(Metric):
    perfect = 0.0
    weights: Tensor

    def __init__(self, weights: WeightStore, device: torch.device) -> None:
        super().__init__()
        self.backbone = deep_features.vgg(weights, device)
        learned = deep_features.learned_weights("dists_models/weights.pt")
        both = torch.stack([learned["alpha"].flatten(), learned["beta"].flatten()]).detach()
        self.register_buffer("weights", both / both.sum())

    def forward(self, render: Picture, reference: Picture) -> Scores:
        stages = zip(map(_channels, self.features(render)), reference.once(self._kept), strict=True)
        similarities = torch.cat([_similarities(*stage) for stage in stages], dim=-1)
        return ((1 - similarities) * self.weights).sum((1, 2))

    def features(self, picture: Picture) -> Iterator[Features]:
        return chain([by_position(picture.rgb)], self.backbone(picture, _l2_pooled))

    def _kept(self, reference: Picture) -> list[Channels]:
        return list(map(_channels, self.features(reference)))


class Dists256(Dists):
    def features(self, picture: Picture) -> Iterator[Features]:
        sides = picture.rgb.shape[-2:]
        if min(sides) > 256:
            size = [256 * side // min(sides) for side in sides]
            shrunk = F.interpolate(picture.rgb, size, mode="bilinear", antialias=True)
            picture = Picture(rounded(shrunk * 255) / 255)
        return super().features(picture)


def _channels(values: Features) -> Channels:
    mean = values.mean(1, keepdim=True)
    sums = [(piece - mean).square().sum(1) for (piece,) in in_pieces(values)]
    return Channels(values, mean, torch.stack(sums, 1).sum(1, keepdim=True) / values.shape[1])


def _similarities(own: Channels, other: Channels) -> Float[Tensor, "batch 2 channels"]:
    """Of texture, from the means, and of structure."""
    pieces = in_pieces(own.values, other.values)
    sums = [((a - own.mean) * (b - other.mean)).sum(1) for a, b in pieces]
    covariance = torch.stack(sums, 1).sum(1, keepdim=True) / own.values.shape[1]
    shared = torch.cat([own.mean * other.mean, covariance], dim=1)
    whole = torch.cat([own.mean.square() + other.mean.square(), own.variance + other.variance], 1)
    return (2 * shared + STABILISER) / (whole + STABILISER)


def _l2_pooled(maps: Tensor) -> Tensor:
    """The root of the squares under a 3×3 binomial window, at every second position."""
    binomial, width = maps.new_tensor([1, 2, 1]) / 4, maps.shape[1] // 4
    window = binomial.outer(binomial).repeat(width, 1, 1, 1)
    # A quarter of the channels at a time, so that their squares are never whole.
    means = [F.conv2d(some.square(), window, None, 2, 1, 1, width) for some in maps.split(width, 1)]
    return torch.cat(means, dim=1).add_(1e-12).sqrt_()
