"""LIQE's crops: from a coarse grid, and handed over together, since the network pools them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt
from torch import Tensor

from gsiqa.backbones import resizing
from gsiqa.media.base import Frame, Kind, Media
from gsiqa.models.samplers import covering
from gsiqa.models.samplers.base import Rgb, Rng, Sampler, Views
from gsiqa.models.samplers.crops import at_least, cut_out, mirrored, short_sided, with_short_side

STEP, LARGE_STEP, LARGE_SIDE = 32, 48, 1024


@dataclass(frozen=True, kw_only=True)
class CropSets(Sampler):
    kind: ClassVar[Kind] = "image"
    mean: Rgb = (0.48145466, 0.4578275, 0.40821073)
    std: Rgb = (0.26862954, 0.26130258, 0.27577711)
    size: PositiveInt = 224
    train_crops: PositiveInt = 3
    eval_crops: PositiveInt = 15
    largest_short_side: PositiveInt = 768
    """Larger images are shrunk to this."""
    flip: bool = True

    def sample(self, media: Media, rngs: Sequence[Rng]) -> list[Views]:
        (image,) = media.frames([0])
        if min(image.shape[:2]) > self.largest_short_side:
            image = with_short_side(image, self.largest_short_side)
        image = at_least(image, self.size)
        step = LARGE_STEP if max(image.shape[:2]) >= LARGE_SIDE else STEP
        rows, columns = (np.arange(0, side - self.size + 1, step) for side in image.shape[:2])
        corners = np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=2).reshape(-1, 2)
        return [{"crop_sets": self._crops(image, corners, rng)[None]} for rng in rngs]

    def cover(self, image: Tensor) -> dict[str, Tensor]:
        sides = image.shape[-2:]
        image = resizing.resized(image, short_sided(sides, min(self.largest_short_side, *sides)))
        return {"crop_sets": covering.tiles(image, self.size).movedim(1, 0)[None]}

    def _crops(self, image: Frame, corners: np.ndarray, rng: Rng) -> np.ndarray:
        if rng is None:
            every = max(1, len(corners) // self.eval_crops)
            return cut_out(image, corners[::every][: self.eval_crops], self.size)
        crops = cut_out(image, rng.choice(corners, self.train_crops), self.size)
        return mirrored(crops) if self.flip and rng.random() < 0.5 else crops
