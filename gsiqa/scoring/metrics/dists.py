"""DISTS (Ding et al., 2020). The libraries' forms run the reference anew for each render.

With d the difference of two channels and s their sum, one minus the paper's similarities are
mean(d)² and var(d), each over half of its own and its like of s. In this form nothing cancels,
equal pictures give exactly 0, and every position has an exact share.
"""

import math
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.backbones.resizing import resized
from gsiqa.backbones.weights import WeightStore
from gsiqa.runtime.hardware import Precision
from gsiqa.scoring.metrics.base import Grid, Metric, Picture, Scores, rounded
from gsiqa.scoring.metrics.deep_features import DeepFeatures, in_pieces, learned_weights, vgg
from gsiqa.scoring.metrics.layers import Features, L2Pooling

STABILISER = 1e-6
WIDTHS = (3, 64, 128, 256, 512, 512)
VALUES_FOR_A_MAP = 2**22
"""Of one stage. A larger one is mapped in cells of several positions."""

type Terms = Float[Tensor, "batch 2 channels"]
"""Each channel's squared mean, which is its texture, and its variance, which is its structure."""


class ChannelMoments:
    """Each channel's mean and variance, gathered piece by piece."""

    def __init__(self) -> None:
        self.count = 0
        self.mean = self.squares = torch.zeros(())

    def add(self, piece: Features) -> None:
        """By Chan's rule: sums of plain squares would lose the variance of a flat picture."""
        values = piece.flatten(1, 2)
        count, mean = values.shape[1], values.mean(1)
        centred, step = values - mean.detach()[:, None], mean - self.mean
        share = count / (self.count + count)
        self.squares = (
            self.squares + (centred * centred).sum(1) + step * step * (self.count * share)
        )
        self.mean, self.count = self.mean + step * share, self.count + count

    def terms(self) -> Terms:
        return torch.stack([self.mean.square(), self.squares / self.count], dim=1)


class CellSums:
    """Sums of differences and of their squares, cell by cell. A position's share is known only
    when the whole picture has passed, and these spare the network a second run."""

    def __init__(self, first: Features, rows: int) -> None:
        batch, _, columns, channels = first.shape
        self.side, self.row = math.ceil(math.sqrt(rows * columns * channels / VALUES_FOR_A_MAP)), 0
        self.sums = first.new_zeros(
            2, batch, -(-rows // self.side), -(-columns // self.side), channels
        )

    def add(self, gaps: Features) -> None:
        for sums, values in zip(self.sums, (gaps, gaps * gaps), strict=True):
            across = F.avg_pool2d(values.movedim(3, 1), (1, self.side), None, 0, True, True, 1)
            rows = torch.arange(self.row, self.row + gaps.shape[1], device=gaps.device)
            sums.index_add_(1, rows // self.side, across.movedim(1, 3))
        self.row += gaps.shape[1]

    def grid(self, gaps: ChannelMoments, scales: Terms) -> Grid:
        """The two terms are the means of d·mean(d) and of d² − d·mean(d)."""
        texture, structure = scales.unbind(1)
        factors = torch.stack([gaps.mean * (texture - structure), structure])
        shares = torch.einsum("kbyxc,kbc->byx", self.sums, factors)
        return shares * (shares[0].numel() / gaps.count)


class Dists(Metric):
    perfect, glaring = 0.0, 0.4
    weights: Tensor

    def __init__(self, weights: WeightStore, device: torch.device, precision: Precision) -> None:
        super().__init__()
        self.backbone = DeepFeatures(vgg(weights, device, L2Pooling()), precision)
        learned = learned_weights("dists_models/weights.pt")
        both = torch.stack([learned["alpha"].flatten(), learned["beta"].flatten()]).detach()
        self.register_buffer("weights", both / both.sum())

    def forward(self, render: Picture, reference: Picture) -> Scores:
        stages = self._stages(render, reference, cells=None)
        return torch.stack([(gaps.terms() * scales).sum((1, 2)) for gaps, scales in stages]).sum(0)

    def grids(self, render: Picture, reference: Picture) -> list[Grid]:
        cells: dict[int, CellSums] = {}
        return [
            cells[n].grid(*each) for n, each in enumerate(self._stages(render, reference, cells))
        ]

    def seen(self, picture: Picture) -> Picture:
        return picture

    def _stages(
        self, render: Picture, reference: Picture, cells: dict[int, CellSums] | None
    ) -> Iterator[tuple[ChannelMoments, Terms]]:
        """Of the pixels and of each stage: the differences, and what their terms count for."""
        render, reference = self.seen(render), self.seen(reference)
        gaps, totals = ([ChannelMoments() for _ in WIDTHS] for _ in range(2))
        heights = [render.rgb.shape[2], *(rows for rows, _ in self.backbone.sizes(render))]
        for stage, own, other in self._pieces(render, reference):
            gaps[stage].add(gap := own - other)
            totals[stage].add(own + other)
            if cells is not None:
                if stage not in cells:
                    cells[stage] = CellSums(gap, heights[stage])
                cells[stage].add(gap)
        for each, total, weights in zip(gaps, totals, self.weights.split(WIDTHS, 1), strict=True):
            yield each, weights / ((each.terms() + total.terms()) / 2 + STABILISER)

    def _pieces(
        self, render: Picture, reference: Picture
    ) -> Iterator[tuple[int, Features, Features]]:
        for stage, own, other in self.backbone.paired(render, reference):
            yield stage + 1, own, other
        for own, other in in_pieces(render.rgb.movedim(1, 3), reference.rgb.movedim(1, 3)):
            yield 0, own, other


class Dists256(Dists):
    def seen(self, picture: Picture) -> Picture:
        return picture.once(_shrunk) if min(picture.rgb.shape[-2:]) > 256 else picture


def _shrunk(picture: Picture) -> Picture:
    sides = picture.rgb.shape[-2:]
    height, width = (256 * side // min(sides) for side in sides)
    shrunk = resized(picture.rgb, (height, width))
    return Picture(rounded(shrunk * 255) / 255, picture.room)
