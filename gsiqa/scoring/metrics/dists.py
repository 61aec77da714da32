"""DISTS (Ding et al., 2020). The libraries' forms run the reference anew for each render."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from gsiqa.backbones.weights import WeightStore
from gsiqa.scoring.metrics import trunks
from gsiqa.scoring.metrics.base import Metric, Picture, Scores, rounded
from gsiqa.scoring.metrics.pieces import in_pieces

STABILISER = 1e-6


class Channels(NamedTuple):
    values: Tensor
    mean: Tensor
    variance: Tensor


class Dists(Metric):
    perfect = 0.0
    weights: Tensor

    def __init__(self, weights: WeightStore, device: torch.device) -> None:
        super().__init__()
        self.trunk = trunks.vgg(weights, device)
        learned = trunks.learned_weights("dists_models/weights.pt")
        both = torch.stack([learned["alpha"].flatten(), learned["beta"].flatten()]).detach()
        self.register_buffer("weights", both / both.sum())

    def forward(self, render: Picture, reference: Picture) -> Scores:
        stages = zip(self.features(render), reference.once(self._kept), strict=True)
        similarities = torch.cat([_similarities(*stage) for stage in stages], dim=-1)
        return ((1 - similarities) * self.weights).sum((1, 2))

    def features(self, picture: Picture) -> Iterator[Tensor]:
        return (each.flatten(2) for each in chain([picture.rgb], self.trunk(picture, _l2_pooled)))

    def _kept(self, reference: Picture) -> list[Channels]:
        kept = []
        for values in self.features(reference):
            moments = [torch.stack(_centred(piece)[1:]) for (piece,) in in_pieces(1, values)]
            kept.append(Channels(values, *torch.cat(moments, dim=-1)))
        return kept


class Dists256(Dists):
    def features(self, picture: Picture) -> Iterator[Tensor]:
        sides = picture.rgb.shape[-2:]
        if min(sides) > 256:
            size = [256 * side // min(sides) for side in sides]
            shrunk = F.interpolate(picture.rgb, size, mode="bilinear", antialias=True)
            picture = Picture(rounded(shrunk * 255) / 255)
        return super().features(picture)


def _centred(values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    mean = values.mean(-1)
    centred = values - mean[..., None]
    return centred, mean, centred.square().mean(-1)


def _similarities(render: Tensor, reference: Channels) -> Tensor:
    """(batch, 2, channels): of texture, from the means, and of structure."""
    found = []
    for own, values, mean, variance in in_pieces(1, render, *reference):
        centred, own_mean, own_variance = _centred(own)
        covariance = (centred * (values - mean[..., None])).mean(-1)
        shared = torch.stack([own_mean * mean, covariance], dim=1)
        whole = torch.stack([own_mean.square() + mean.square(), own_variance + variance], dim=1)
        found.append((2 * shared + STABILISER) / (whole + STABILISER))
    return torch.cat(found, dim=-1)


def _l2_pooled(values: Tensor) -> Tensor:
    """The root of the squares under a 3×3 binomial window, at every second position."""
    pooled = []
    for (piece,) in in_pieces(1, values):
        squares = F.pad(piece.square(), [1] * 4)
        rows = (squares[..., :-2:2, :] + squares[..., 2::2, :]).add_(
            squares[..., 1:-1:2, :], alpha=2
        )
        both = (rows[..., :-2:2] + rows[..., 2::2]).add_(rows[..., 1:-1:2], alpha=2)
        pooled.append((both / 16 + 1e-12).sqrt())
    return torch.cat(pooled, dim=1)
