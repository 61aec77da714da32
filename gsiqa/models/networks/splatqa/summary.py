"""A clip's cells as one vector of fixed length: all that the head needs, small enough to keep."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.models.networks.splatqa.cells import Cells, Clips, Grid, Measure, damage_width
from gsiqa.models.samplers.crops import GOLDEN

SAMPLED_CELLS = 64
POWERS = (1, 2)
"""Of the squared distances before their mean. The second lets the worst regions count most."""
TINY = 1e-12


class Summary(NamedTuple):
    appearance: Float[Tensor, "*clips width"]
    damage: Float[Tensor, "*clips kinds"]
    has_reference: Float[Tensor, "*clips 1"]
    sample: Float[Tensor, "*clips cells_by_width"]


class Summarise(nn.Module):
    def __init__(self, backbone: str) -> None:
        super().__init__()
        self.measure = Measure(backbone)
        self.stages, self.width = len(self.measure.trunk.widths), sum(self.measure.trunk.widths)
        self.kinds = len(POWERS) * damage_width(self.stages)

    def forward(self, clips: Clips) -> Float[Tensor, "clips values"]:
        cells: Cells = self.measure(clips)
        every = cells.appearance.movedim(2, -1).flatten(1, 3)
        # Equal steps could fall in one column. Golden-ratio steps never line up.
        steps = GOLDEN * torch.arange(SAMPLED_CELLS, device=every.device) % 1
        sample = every[:, (steps * every.shape[1]).long()].flatten(1)
        has_reference = torch.full_like(sample[:, :1], clips.shape[1] == 6)
        damage = shares(cells.damage).mean((1, 3, 4))
        return torch.cat([every.mean(1), damage, has_reference, sample], dim=1)

    def unpacked(self, vectors: Tensor) -> Summary:
        return Summary(*vectors.split([self.width, self.kinds, 1, SAMPLED_CELLS * self.width], -1))


def shares(damage: Grid) -> Grid:
    """Each cell's part in the pooled distances: the mean over a clip is a root mean power."""
    parts = []
    for power in POWERS:
        raised = damage**power
        mean = raised.mean((1, 3, 4), keepdim=True)
        parts.append(raised * (mean + TINY) ** (0.5 / power - 1))
    return torch.cat(parts, dim=2)
