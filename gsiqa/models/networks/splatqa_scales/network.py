"""From distances to a score, and to the map of where it was lost."""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from gsiqa.models.networks.splatqa.cells import CELL
from gsiqa.models.networks.splatqa_scales.costs import PACE, Costs
from gsiqa.models.networks.splatqa_scales.distances import Compare, Distances
from gsiqa.models.networks.splatqa_scales.pyramid import BANDS
from gsiqa.models.output import Output

type Pairs = Float[Tensor, "clips 6 1 height width"]


class SplatQaScales(nn.Module):
    cell = CELL

    def __init__(
        self,
        backbone: str = "mobilenetv3_large_100.ra_in1k",
        higher_is_better: bool = True,
        anchored: bool = True,
        channel_prior: NonNegativeFloat = 1e-4,
        group_prior: NonNegativeFloat = 1e-4,
    ) -> None:
        """If `anchored`, an identical picture gets exactly the best label. Otherwise the scale's
        ends are learned, as people's ratings need. The priors hold weights where they start."""
        super().__init__()
        self.frozen = Compare(backbone).requires_grad_(False)
        self.costs = Costs(self.frozen.pyramid.widths, pixel_stages=len(BANDS))
        self.higher_is_better, self.anchored = higher_is_better, anchored
        self.priors = channel_prior, group_prior
        self.ends = nn.Parameter(torch.zeros(2), requires_grad=not anchored)
        """How far the top is raised, and the logarithm of the span."""

    def forward(
        self,
        frames: Pairs | None = None,
        features: Float[Tensor, "batch clips values"] | None = None,
        length: Int[Tensor, " batch"] | None = None,
    ) -> Output:
        """From pixels, or from the distances of a stimulus's frames, of which `length` are real."""
        distances = self.frozen(frames)[:, None] if features is None else features
        with torch.autocast(distances.device.type, enabled=False):
            costs = self.costs(distances.flatten(0, 1)).sum(1).unflatten(0, distances.shape[:2])
            real = torch.ones_like(costs)
            if length is not None:
                real = real * (real.cumsum(1) <= length[:, None])
            score = (self._on_scale((-costs).exp()) * real).sum(1) / real.sum(1)
            channels, groups = self.costs.moved()
            penalty = self.priors[0] * channels + self.priors[1] * groups
        return Output(score, for_loss={"penalty": penalty.expand_as(score)})

    def quality_map(self, frames: Pairs) -> Float[Tensor, "clips 1 rows columns"]:
        """In cells of the picture's own pixels."""
        scores = self.cell_scores(self.frozen.distances(frames))[:, None]
        pixels = F.interpolate(scores, frames.shape[-2:], mode="bilinear")
        cells = F.avg_pool2d(pixels, CELL, ceil_mode=True)
        return cells - cells.mean((2, 3), keepdim=True) + scores.mean((2, 3), keepdim=True)

    def cell_scores(self, distances: Distances) -> Float[Tensor, "batch rows columns"]:
        """Their mean is the picture's score. What it loses is shared out by each stage's cost
        and by where that stage differs, so a cell may fall below the scale."""
        costs = self.costs(distances.values)
        shares = (_with_mean_one(distances.places) * costs[..., None, None]).sum(1)
        lost = 1 - (-costs.sum(1)).exp()
        return self._on_scale(1 - lost[:, None, None] * _with_mean_one(shares))

    def _on_scale(self, kept: Tensor) -> Tensor:
        if not self.anchored:
            raised, span = PACE * self.ends
            kept = 1 + raised - span.exp() * (1 - kept)
        return kept if self.higher_is_better else 1 - kept


def _with_mean_one(cells: Tensor) -> Tensor:
    return (cells + 1e-20) / (cells.mean((-2, -1), keepdim=True) + 1e-20)
