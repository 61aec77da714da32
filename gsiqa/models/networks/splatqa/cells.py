"""What SplatQA measures in each 32-pixel cell. Nothing here is learned from labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.mobilenet import MobileStages

CELL = 32

type Clips = Float[Tensor, "clips channels time height width"]
"""Three channels, or six with the reference behind the render."""
type Grid = Float[Tensor, "clips time channels rows columns"]


@dataclass(frozen=True)
class Cells:
    appearance: Grid
    """Every stage's mean activations, evened."""
    damage: Grid
    """Squared distances, zero where all is well: from the reference at each stage, then from its
    nearest neighbouring cell at the last, then from steady motion at each stage."""


def damage_width(stages: int) -> int:
    return 2 * stages + 1


class Measure(nn.Module):
    def __init__(self, backbone: str) -> None:
        super().__init__()
        self.trunk = MobileStages(backbone)
        self._kept: list[Tensor] | None = None
        """When scoring: the last reference, and then its maps."""

    def fold(self) -> None:
        self._kept = []

    def forward(self, clips: Clips) -> Cells:
        frames = clips.transpose(1, 2).flatten(0, 1)

        def in_cells(maps: Tensor, stride: int) -> Grid:
            means = F.avg_pool2d(maps, CELL // stride, ceil_mode=True)
            return means.float().unflatten(0, (len(clips), -1))

        means, apart, unsteady = [], [], []
        references = self._of_reference(frames[:, 3:]) if frames.shape[1] == 6 else None
        for maps, stride in zip(self.trunk(frames[:, :3]), self.trunk.strides, strict=True):
            means.append(_evened(own := in_cells(maps, stride)))
            if references is None:
                apart.append(torch.zeros_like(own[:, :, :1]))
                unsteady.append(_unsteadiness(own) / _contrast(own))
                continue
            other_maps = next(references)
            other = in_cells(other_maps, stride)
            gaps = (maps - other_maps).square().sum(1, keepdim=True)
            apart.append(in_cells(gaps, stride) / _contrast(other))
            unsteady.append(_unsteadiness(own - other) / _contrast(other))
        nearby = apart[-1] if references is None else _nearest(own, other) / _contrast(other)
        return Cells(torch.cat(means, dim=2), torch.cat([*apart, nearby, *unsteady], dim=2))

    def _of_reference(self, frames: Tensor) -> Iterator[Tensor]:
        """The renders of one still come in a row. A video's clips never repeat."""
        if self._kept is None or len(frames) > 1:
            return self.trunk(frames)
        if not (self._kept and torch.equal(self._kept[0], frames)):
            self._kept = [frames, *self.trunk(frames)]
        return iter(self._kept[1:])


def _evened(cells: Grid) -> Grid:
    """Signed roots at unit length: neither contrast nor a few strong channels tell the scene."""
    return F.normalize(cells * (cells.abs() + 0.01).rsqrt(), dim=2)


def _contrast(cells: Grid) -> Tensor:
    """How much a frame's cells differ, so that plain and busy scenes share one scale."""
    spread = cells.var((3, 4), correction=0, keepdim=True).sum(2, keepdim=True)
    return spread + 1e-3 * cells.square().mean((3, 4), keepdim=True).sum(2, keepdim=True) + 1e-8


def _nearest(own: Grid, other: Grid) -> Grid:
    """People forgive an object that has moved a little, and not one that is torn or missing."""
    rows, columns = own.shape[-2:]
    padded = F.pad(other, [1, 1, 1, 1, 0, 0], mode="replicate")
    shifted = (padded[..., y : y + rows, x : x + columns] for y, x in product(range(3), repeat=2))
    return torch.stack([(own - each).square().sum(2, keepdim=True) for each in shifted]).amin(0)


def _unsteadiness(cells: Grid) -> Grid:
    """The second difference in time: small along a smooth orbit, large at a flicker or a pop."""
    if cells.shape[1] < 3:
        return torch.zeros_like(cells[:, :, :1])
    jolts = cells.diff(2, dim=1).square().sum(2, keepdim=True)
    return torch.cat([jolts[:, :1], jolts, jolts[:, -1:]], dim=1)
