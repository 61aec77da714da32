"""How a render's stages differ from its reference's. Nothing here is learned from labels."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.models.networks.splatqa_scales.pyramid import Pyramid, Stage

KINDS = ("structure", "masked", "lost", "added", "mean", "absolute", "detail", "information")
"""Measured in each channel."""
WORST = ("structure", "texture")
"""Measured in each stage, by the fourth-power mean over its cells."""
MASKING = 0.1
"""The share of a channel's overall strength that hides errors even where it is silent."""


class Distances(NamedTuple):
    values: Float[Tensor, "batch values"]
    """Stage by stage: each kind in each channel, then those of the worst regions."""
    places: Float[Tensor, "batch stages rows columns"]
    """Where each stage differs."""


def between(render: Iterable[Stage], reference: Iterable[Stage]) -> Distances:
    """All zero for equal pictures, and never negative."""
    values, places = zip(*map(_between, render, reference, strict=True), strict=True)
    return Distances(torch.cat(values, 1), torch.cat(places, 1))


def _between(own: Stage, other: Stage) -> tuple[Tensor, Tensor]:
    faint, energy = own.faint, other.square
    error = F.avg_pool2d((own.maps - other.maps).square(), own.window)
    strength = own.square + energy
    spread = (_overall(strength) - 2 * own.mean * other.mean).relu() + faint
    masking = strength + (MASKING * _overall(strength) + faint)
    # A window's strength, unlike its error, forgives a texture that has only moved.
    gained = (own.square + faint).sqrt() - (amplitude := (energy + faint).sqrt())
    structure, texture = error / spread, gained.square() / masking
    levels = own.mean.square() + other.mean.square() + 0.01 * spread

    # The render as a weakened copy of the reference plus noise, as in VIF and VMAF.
    missing = (energy - own.square + error) / 2
    weakening = missing / (energy + faint)
    noise = (error - weakening * missing).relu()
    held = (energy / faint).log1p()
    kept = ((1 - weakening.clamp(0, 1)).square() * energy / (noise + faint)).log1p()

    kinds = {
        "structure": structure,
        "masked": error / masking,
        "lost": texture * (gained < 0),
        "added": texture * (gained > 0),
        "mean": (own.mean - other.mean).square() / levels,
        "absolute": error,
        "detail": _overall(amplitude * missing.relu()) / _overall(amplitude**3),
        "information": _overall((held - kept).relu()) / (_overall(held) + 0.1),
    }
    both = torch.stack([structure.mean(1), texture.mean(1)], dim=1)
    cells = _in_cells(both, own.cells[0])
    worst = torch.linalg.vector_norm(cells, 4, dim=(2, 3)) / cells[0, 0].numel() ** 0.25
    return torch.cat([*(kinds[name].mean((2, 3)) for name in KINDS), worst], dim=1), cells[:, :1]


def _in_cells(windows: Tensor, rows: int) -> Tensor:
    """The deepest stage has fewer windows than there are cells."""
    if windows.shape[2] < rows:
        return F.interpolate(windows, scale_factor=rows // windows.shape[2])
    return F.avg_pool2d(windows, windows.shape[2] // rows)


def _overall(windows: Tensor) -> Tensor:
    return windows.mean((2, 3), keepdim=True)


class Compare(nn.Module):
    """The frozen part: a frame with its reference behind it in, a vector of distances out."""

    def __init__(self, backbone: str) -> None:
        super().__init__()
        self.pyramid = Pyramid(backbone)
        self._kept: tuple[Tensor, list[Stage]] | None = None
        self._keeps = False

    def fold(self) -> None:
        """When scoring, the renders of one reference come in a row."""
        self._keeps = True

    def forward(self, clips: Float[Tensor, "clips 6 1 height width"]) -> Tensor:
        return self.distances(clips).values

    def distances(self, clips: Float[Tensor, "clips 6 1 height width"]) -> Distances:
        render, reference = clips[:, :, 0].split(3, dim=1)
        with torch.autocast(clips.device.type, enabled=False):
            kept = self._kept
            if kept is None or not torch.equal(kept[0], reference):
                kept = reference, list(self.pyramid(reference))
            self._kept = kept if self._keeps else None
            return between(self.pyramid(render), kept[1])
