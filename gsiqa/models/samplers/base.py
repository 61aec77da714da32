"""What every sampler has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from gsiqa.media.base import Kind, Media

type Views = dict[str, np.ndarray]
"""Named bytes, each (views, [time,] height, width, 3). They stay bytes until the device."""

type Rng = np.random.Generator | None
"""The random stream of one training sample, or None for the evaluation views."""

type Rgb = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class Sampler(ABC):
    kind: ClassVar[Kind]
    mean: Rgb = (0.485, 0.456, 0.406)
    std: Rgb = (0.229, 0.224, 0.225)

    @property
    def uses_reference(self) -> bool:
        """If so, its frames have six channels: the render's, then the reference's."""
        return False

    @abstractmethod
    def sample(self, media: Media, rngs: Sequence[Rng]) -> list[Views]:
        """The views of every sample, from one pass over the media.

        Evaluation views may depend on the media's size and length, and on nothing else.
        """

    def cover(self, image: Tensor) -> dict[str, Tensor] | None:
        """For a loss: differentiable views that hold every pixel of one normalised image, which
        is (1, channels, height, width). None if this sampler has no such views."""
        return None

    def normalise(self, name: str, view: Tensor) -> Tensor:
        """Bytes to network input: (views, 3, [time,] height, width), channels last in memory."""
        return normalised(view, self.mean, self.std)


def normalised(view: Tensor, mean: tuple[float, ...], std: tuple[float, ...]) -> Tensor:
    scale, shift = _scale_and_shift(mean, std, view.shape[-2], view.device)
    # Whole rows at a time: a last axis of three would defeat the CPU's vector units.
    return view.flatten(-2).float().mul_(scale).add_(shift).view(view.shape).movedim(-1, 1)


@cache
def _scale_and_shift(
    mean: tuple[float, ...], std: tuple[float, ...], width: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    with torch.inference_mode(False):
        means, stds = (torch.tensor(values, device=device).repeat(width) for values in (mean, std))
        return 1 / (255 * stds), -means / stds


def stacked(samples: Sequence[Views]) -> Views:
    return {name: np.stack([views[name] for views in samples]) for name in samples[0]}
