"""The head: what each distance costs. No cost is negative, and each rises with its distance."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.models.networks.splatqa_scales.distances import KINDS, WORST

USUAL_COST = 0.25
"""Of an average training row, before training."""
LEAST_FOR_WORST = 0.02
"""Of that, what the worst regions keep even if the labels, like most metrics, only average."""
LEAST_FOR_PIXELS = 0.004
"""And the plain error of the pixels, so that no error is free when this serves as a loss."""
PACE = 10
"""The weights are logarithms and must move far, at the rate that suits the other SplatQA."""
POWERS = (0.25, 1.25)
TOE = 1e-3
"""Below this share of its usual size a cost rises in a line, since a root's slope has no end."""


class Costs(nn.Module):
    """A group is one kind of distance at one stage. It costs a power of its channels' mean."""

    group: Tensor
    least: Tensor
    usual: Tensor
    updates: Tensor
    start: Tensor

    def __init__(self, widths: Sequence[int], pixel_stages: int) -> None:
        super().__init__()
        sizes = torch.tensor([[width] * len(KINDS) + [1] * len(WORST) for width in widths])
        least = torch.zeros(sizes.shape)
        least[:, len(KINDS) :] = LEAST_FOR_WORST / least[:, len(KINDS) :].numel()
        least[:pixel_stages, KINDS.index("absolute")] = LEAST_FOR_PIXELS / pixel_stages
        self.register_buffer("group", torch.repeat_interleave(sizes.flatten()), persistent=False)
        self.register_buffer("least", least.flatten(), persistent=False)
        self.register_buffer("usual", torch.zeros(sizes.numel()))
        self.register_buffer("updates", torch.zeros(()))
        self.stages, self.sizes = len(widths), [int(sizes.sum()), sizes.numel(), sizes.numel()]
        # Logarithms of the channels' weights, of the groups' gains, and logits of their powers.
        self.register_buffer("start", torch.zeros(sum(self.sizes)))
        self.change = nn.Parameter(torch.zeros(sum(self.sizes)))

    def forward(self, distances: Float[Tensor, "batch values"]) -> Float[Tensor, "batch stages"]:
        channels, gains, powers = (self.start + PACE * self.change).split(self.sizes)
        means = self._sums(distances * channels.exp()) / self._sums(channels.exp()[None])
        if self.training:
            self.usual.lerp_(means.detach().mean(0), 1 / self.updates.add_(1))
        powers = POWERS[0] + (POWERS[1] - POWERS[0]) * (powers - 1).sigmoid()
        relative = means / (self.usual + 1e-12)
        raised = relative * (relative + TOE) ** (powers - 1)
        costs = raised * (gains.exp() * USUAL_COST / len(gains) + self.least)
        return costs.unflatten(1, (self.stages, -1)).sum(2)

    def moved(self) -> Float[Tensor, " 2"]:
        """The mean squared change of the channels' weights, and of the groups'."""
        channels, groups = (PACE * self.change).tensor_split(self.sizes[:1])
        return torch.stack([channels.square().mean(), groups.square().mean()])

    @torch.no_grad()
    def settle(self) -> None:
        """Make these weights the ones that further training is held to, and fix their units."""
        self.updates.fill_(torch.inf)
        self.start += PACE * self.change
        self.change.zero_()

    def _sums(self, values: Tensor) -> Tensor:
        return values.new_zeros(len(values), len(self.usual)).index_add(1, self.group, values)
