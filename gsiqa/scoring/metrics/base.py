"""The metric interface, and pictures that remember what was computed from them."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.errors import GsiqaError
from gsiqa.runtime.hardware import full_float32

type Scores = Float[Tensor, " batch"]
type Grid = Float[Tensor, "batch rows columns"]


class Picture:
    """RGB from 0 to 1. A reference lives as long as its renders, so its features are made once."""

    def __init__(self, rgb: Float[Tensor, "batch 3 height width"], room: float = 0) -> None:
        self.rgb = rgb
        self.room = room
        """The bytes that a network's features may still take. Zero if no other render will come."""
        self._derived: dict[Hashable, Any] = {}

    def once[T](self, derive: Callable[..., T], *options: Hashable) -> T:
        if (key := (derive, *options)) not in self._derived:
            self._derived[key] = derive(self, *options)
        return self._derived[key]

    def normalised(self, mean: Sequence[float], std: Sequence[float]) -> Tensor:
        means, stds = (constant((*each,), self.rgb.device).view(3, 1, 1) for each in (mean, std))
        return (self.rgb - means) / stds


class Metric(nn.Module):
    """`forward(render, reference)`. One reference may stand against a batch of renders."""

    smallest_side: ClassVar[int] = 1
    undefined: ClassVar[str] = "these pixels"
    """What a score that is not finite says about the input."""
    perfect: ClassVar[float | None] = None
    """The score of a flawless render. None if the metric has no gradient to serve as a loss."""
    pixel_weight: ClassVar[float] = 0
    """Of the mean absolute error that its loss adds, where its own gradient does not suffice."""
    glaring: ClassVar[float | None] = None
    """A score that glaring damage gets, which sets a map's colours. None if there is no map."""
    margin: ClassVar[int] = 0
    """The pixels at each edge that the grids leave out."""

    def grids(self, render: Picture, reference: Picture) -> list[Grid]:
        """Where the score comes from: their means add up to it."""
        raise NotImplementedError

    def measure(self, render: Picture, reference: Picture | None) -> Scores:
        with self._exactly(render):
            return self(render, reference)

    def mapped(self, render: Picture, reference: Picture) -> Grid:
        """A score for each pixel, whose mean is the picture's."""
        with self._exactly(render):
            grids = self.grids(render, reference)
        size = [side - 2 * self.margin for side in render.rgb.shape[-2:]]
        spread = sum(F.interpolate(grid[:, None], size, mode="bilinear") for grid in grids)
        assert isinstance(spread, Tensor)
        pixels = F.pad(spread, [self.margin] * 4, "replicate")[:, 0]
        # Interpolation and the edges move the mean a little.
        moved = sum(grid.mean((1, 2)) for grid in grids) - pixels.mean((1, 2))
        return pixels + moved[:, None, None]

    def _exactly(self, render: Picture) -> AbstractContextManager[None]:
        """In the metric's own number format, whatever the caller has set."""
        height, width = render.rgb.shape[-2:]
        if min(height, width) < self.smallest_side:
            raise GsiqaError(f"{width}×{height} is below its {self.smallest_side} pixels a side")
        return full_float32(render.rgb.device)


@cache
def constant(values: tuple[float, ...], device: torch.device) -> Tensor:
    """Made once, since a copy to a GPU waits for all the work before it."""
    with torch.inference_mode(False):
        return torch.tensor(values, dtype=torch.float32, device=device)


def luma(picture: Picture) -> Float[Tensor, "batch 1 height width"]:
    """Whole numbers from 0 to 255, as MATLAB's rgb2gray gives the original implementations."""
    red, green, blue = picture.rgb.split(1, dim=1)
    return rounded((red * 76.228685).add_(green, alpha=149.695984).add_(blue, alpha=29.075331))


def in_float64(values: Tensor) -> Tensor:
    """On the CPU where the device has no float64, as Apple's has not."""
    return (values.cpu() if values.is_mps else values).double()


def rounded(values: Tensor) -> Tensor:
    """Gradients pass as if nothing had been rounded."""
    return values + (values.round() - values).detach() if values.requires_grad else values.round()
