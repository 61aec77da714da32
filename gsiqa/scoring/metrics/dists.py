"""DISTS (Ding et al., 2020). The libraries' forms run the reference anew for each render."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.backbones.weights import WeightStore
from gsiqa.scoring.metrics import deep_features
from gsiqa.scoring.metrics.base import Grid, Metric, Picture, Scores, constant, rounded
from gsiqa.scoring.metrics.deep_features import Features, by_position, in_pieces

STABILISER = 1e-6
POSITIONS = (1, 2)


class Channels(NamedTuple):
    values: Features
    mean: Float[Tensor, "batch 1 1 channels"]
    variance: Float[Tensor, "batch 1 1 channels"]


class Dists(Metric):
    perfect, glaring = 0.0, 0.4
    weights: Tensor

    def __init__(self, weights: WeightStore, device: torch.device) -> None:
        super().__init__()
        self.backbone = deep_features.vgg(weights, device)
        learned = deep_features.learned_weights("dists_models/weights.pt")
        both = torch.stack([learned["alpha"].flatten(), learned["beta"].flatten()]).detach()
        self.register_buffer("weights", both / both.sum())

    def forward(self, render: Picture, reference: Picture) -> Scores:
        stages = self._stages(render, reference)
        return torch.stack([_distance(*stage) for stage in stages]).sum(0)

    def grids(self, render: Picture, reference: Picture) -> list[Grid]:
        return [_local_distance(*stage) for stage in self._stages(render, reference)]

    def _stages(
        self, render: Picture, reference: Picture
    ) -> Iterator[tuple[Channels, Channels, Tensor]]:
        others = reference.once(self._kept)
        weights = self.weights.split([other.values.shape[-1] for other in others], 1)
        return zip(map(_channels, self.features(render)), others, weights, strict=True)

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
    mean = values.mean(POSITIONS, keepdim=True)
    squares = ((piece - mean).square() for (piece,) in in_pieces(values))
    return Channels(values, mean, _mean(squares, values))


def _distance(own: Channels, other: Channels, weights: Float[Tensor, "2 channels"]) -> Scores:
    """Of texture, from the means, and of structure."""
    pieces = in_pieces(own.values, other.values)
    covariance = _mean(((a - own.mean) * (b - other.mean) for a, b in pieces), own.values)
    shared = torch.cat([own.mean * other.mean, covariance], dim=2)
    return ((1 - (2 * shared + STABILISER) / _whole(own, other)) * weights).sum((1, 2, 3))


def _local_distance(own: Channels, other: Channels, weights: Float[Tensor, "2 channels"]) -> Grid:
    """With d the difference of the features, the two terms are the means of d·mean(d) and of
    (d − mean(d))², each over its denominator. So every position has an exact share."""
    texture, structure = (weights / _whole(own, other)).split(1, dim=2)
    shift = own.mean - other.mean
    gaps = (a - b for a, b in in_pieces(own.values, other.values))
    return torch.cat(
        [(d * (shift * texture) + (d - shift).square() * structure).sum(3) for d in gaps], 1
    )


def _whole(own: Channels, other: Channels) -> Float[Tensor, "batch 1 2 channels"]:
    both = [own.mean.square() + other.mean.square(), own.variance + other.variance]
    return torch.cat(both, dim=2) + STABILISER


def _mean(pieces: Iterable[Features], whole: Features) -> Float[Tensor, "batch 1 1 channels"]:
    sums = torch.stack([piece.sum(POSITIONS, keepdim=True) for piece in pieces])
    return sums.sum(0) / whole[0, ..., 0].numel()


def _l2_pooled(maps: Tensor) -> Tensor:
    """The root of the squares under a 3×3 binomial window, at every second position."""
    binomial, width = constant((0.25, 0.5, 0.25), maps.device), maps.shape[1] // 4
    window = binomial.outer(binomial).repeat(width, 1, 1, 1)
    # A quarter of the channels at a time, so that their squares are never whole.
    means = [F.conv2d(some.square(), window, None, 2, 1, 1, width) for some in maps.split(width, 1)]
    return torch.cat(means, dim=1).add_(1e-12).sqrt_()
