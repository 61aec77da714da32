"""Square crops, at the image's own resolution unless the recipe resizes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import PositiveInt
from torch import Tensor

from gsiqa.backbones import resizing
from gsiqa.media.base import Frame, Kind, Media
from gsiqa.models.samplers import covering
from gsiqa.models.samplers.base import Rng, Sampler, Views
from gsiqa.models.samplers.cuts import resized

GOLDEN = 0.6180339887498949
SMALLEST_WHOLE = 32
"""A backbone halves its input up to five times."""


@dataclass(frozen=True, kw_only=True)
class Crops(Sampler):
    """Random crops to train on; a fixed, even spread of them to score."""

    kind: ClassVar[Kind] = "image"
    size: PositiveInt = 224
    train_crops: PositiveInt = 1
    """Averaged into one score, so that a blank crop need not explain its image's label."""
    eval_crops: PositiveInt | Literal["five", "whole"] = 25
    """`five` are the corners and the centre. `whole` is the image, uncropped."""
    flip: bool = True
    """Mirror half of the training crops, left to right."""
    flip_vertically: bool = False
    short_side: PositiveInt | None = None
    """Resize to this first."""

    def sample(self, media: Media, rngs: Sequence[Rng]) -> list[Views]:
        (image,) = media.frames([0])
        if self.short_side:
            image = with_short_side(image, self.short_side)
        return [{"crops": self._crops(image, rng)} for rng in rngs]

    def cover(self, image: Tensor) -> dict[str, Tensor]:
        if self.short_side:
            image = resizing.resized(image, short_sided(image.shape[-2:], self.short_side))
        if self.eval_crops == "whole":
            return {"crops": covering.at_least(image, SMALLEST_WHOLE)}
        return {"crops": covering.tiles(image, self.size)}

    def _crops(self, image: Frame, rng: Rng) -> np.ndarray:
        if rng is None and self.eval_crops == "whole":
            return at_least(image, SMALLEST_WHOLE)[None]
        image = at_least(image, self.size)
        room = np.array(image.shape[:2]) - self.size
        if rng is None:
            return cut_out(image, self._fixed_corners(room), self.size)
        crops = cut_out(image, rng.integers(room + 1, size=(self.train_crops, 2)), self.size)
        if self.flip and rng.random() < 0.5:
            crops = mirrored(crops)
        return crops[:, ::-1] if self.flip_vertically and rng.random() < 0.5 else crops

    def _fixed_corners(self, room: np.ndarray) -> np.ndarray:
        if isinstance(self.eval_crops, str):
            shares = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [0.5, 0.5]])
            return np.rint(shares * room).astype(int)
        # One crop in every row and column of a grid, in golden-ratio order.
        steps = np.linspace(0, 1, self.eval_crops) if self.eval_crops > 1 else np.array([0.5])
        order = np.argsort(np.argsort((0.5 + GOLDEN * np.arange(self.eval_crops)) % 1))
        corners = np.rint(np.stack([steps[order], steps], axis=1) * room).astype(int)
        return np.unique(corners, axis=0)


def cut_out(image: Frame, corners: np.ndarray, size: int) -> np.ndarray:
    return np.stack([image[y : y + size, x : x + size] for y, x in corners])


def mirrored(pixels: np.ndarray) -> np.ndarray:
    # Moving each pixel as one 3-byte item is several times faster than byte by byte.
    return np.ascontiguousarray(pixels).view("V3")[..., ::-1, :].copy().view(np.uint8)


def at_least(image: Frame, size: int) -> Frame:
    """Mirror a small image outwards. Enlarging it would add blur that it does not have."""
    lack = [max(0, size - side) for side in image.shape[:2]]
    if not any(lack):
        return image
    return np.pad(image, [*map(covering.halves, lack), (0, 0)], mode="symmetric")


def with_short_side(image: Frame, side: int) -> Frame:
    return resized(image, *short_sided(image.shape[:2], side), antialias=True)


def short_sided(sides: Sequence[int], side: int) -> tuple[int, int]:
    """As torchvision's `Resize` does it, which rounds the long side down."""
    return side * sides[0] // min(sides), side * sides[1] // min(sides)
