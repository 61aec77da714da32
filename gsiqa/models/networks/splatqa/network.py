"""The head: a linear reading of each cell's appearance, less a positive cost for each distance."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from gsiqa.models.networks.splatqa.cells import CELL, Clips
from gsiqa.models.networks.splatqa.summary import POWERS, Summarise, shares
from gsiqa.models.output import Output

SLIGHT, TRUSTED = 0.005, 0.5
"""What an average amount of damage costs before training, as a share of the labels' range."""
LEAST_FOR_UNSTEADINESS = 0.005
"""Flicker costs something even if the training videos never flicker."""


class SplatQa(nn.Module):
    cell = CELL
    start_costs: Tensor
    least_costs: Tensor

    def __init__(
        self,
        backbone: str = "mobilenetv3_large_100.ra_in1k",
        tune: bool = False,
        further_scores: Sequence[str] = (),
        higher_is_better: bool = True,
        evenness: NonNegativeFloat = 0.3,
        ridge: NonNegativeFloat = 0.003,
        caution: NonNegativeFloat = 10.0,
        prior: NonNegativeFloat = 0.1,
    ) -> None:
        """The last four weigh what keeps a few scenes from being learned by heart.

        `evenness` makes each cell predict its frame's label by itself, and `ridge` keeps the
        weights small. With a reference both are multiplied by `caution`, so that appearance
        only corrects the distances. `prior` holds their weights near where they start.
        """
        super().__init__()
        self.summarise, self.tune = Summarise(backbone).requires_grad_(tune), tune
        self.further_scores, self.direction = further_scores, 1 if higher_is_better else -1
        self.evenness, self.ridge, self.caution, self.prior = evenness, ridge, caution, prior
        width, kinds, stages = self.summarise.width, self.summarise.kinds, self.summarise.stages
        self.appearance_moments, self.damage_moments = Moments(width), Moments(kinds)
        self.reading = nn.Parameter(torch.zeros(width, 1 + len(further_scores)))
        self.log_gains = nn.Parameter(torch.zeros(kinds, 1 + len(further_scores)))
        self.offset = nn.Parameter(torch.zeros(1 + len(further_scores)))
        start, least = torch.zeros(2, len(POWERS), kinds // len(POWERS))
        start.fill_(SLIGHT)[-1, stages] = TRUSTED
        least[:, stages + 1 :] = LEAST_FOR_UNSTEADINESS
        self.register_buffer("start_costs", start.reshape(kinds, 1).clone())
        self.register_buffer("least_costs", least.reshape(kinds, 1).clone())

    @property
    def frozen(self) -> nn.Module | None:
        return None if self.tune else self.summarise

    def forward(
        self,
        frames: Clips | None = None,
        features: Float[Tensor, "batch clips values"] | None = None,
        length: Int[Tensor, " batch"] | None = None,
    ) -> Output:
        """From pixels, or from the summaries of a stimulus's clips, of which `length` are real."""
        vectors = self.summarise(frames)[:, None] if features is None else features
        with torch.autocast(vectors.device.type, enabled=False):
            real = torch.ones_like(vectors[..., 0])
            if length is not None:
                real = real * (real.cumsum(1) <= length[:, None])
            weights = (real / real.sum(1, keepdim=True))[..., None]
            summary = self.summarise.unpacked(vectors)
            appearance, damage, has_reference = ((part * weights).sum(1) for part in summary[:3])
            if self.training:
                self.appearance_moments.update(appearance)
                self.damage_moments.update(damage)
            scores = self._scores(appearance, damage)

            cells = summary.sample.unflatten(-1, (-1, self.summarise.width)) @ self._slopes()
            uneven = (cells.var(2, correction=0) * weights).sum((1, 2))
            held = self.evenness * uneven + self.ridge * self.reading.square().sum()
            held = held * (1 + (self.caution - 1) * has_reference[:, 0])
            penalty = held + self.prior * self.log_gains.square().mean(0).sum()
        return Output.from_columns(scores, self.further_scores, for_loss={"penalty": penalty})

    def quality_map(self, frames: Clips) -> Float[Tensor, "clips time rows columns"]:
        """Each cell's score. Their mean is the clip's."""
        cells = self.summarise.measure(frames)
        with torch.autocast(frames.device.type, enabled=False):
            grids = cells.appearance, shares(cells.damage)
            return self._scores(*(grid.movedim(2, -1) for grid in grids))[..., 0]

    def _scores(self, appearance: Tensor, damage: Tensor) -> Float[Tensor, "*any scores"]:
        seen = (appearance - self.appearance_moments.mean) @ self._slopes()
        usual = self.damage_moments.mean
        excess = (damage - usual) / (usual + 1e-4)
        # Times ten, since these must move by factors while the other weights move a little.
        costs = self.start_costs * (10 * self.log_gains).exp() + self.least_costs
        return 0.5 + self.offset + seen - self.direction * excess @ costs

    def _slopes(self) -> Tensor:
        return self.reading / self.appearance_moments.deviation[:, None]


class Moments(nn.Module):
    """Of the training rows so far. A batch's own would make a score depend on its neighbours."""

    mean: Tensor
    square: Tensor
    updates: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("square", torch.ones(width))
        self.register_buffer("updates", torch.zeros(()))

    @property
    def deviation(self) -> Tensor:
        return ((self.square - self.mean.square()).relu() + 1e-4 * self.square + 1e-12).sqrt()

    @torch.no_grad()
    def update(self, values: Float[Tensor, "batch width"]) -> None:
        share = 1 / self.updates.add_(1)
        self.mean.lerp_(values.mean(0), share)
        self.square.lerp_(values.square().mean(0), share)
