"""Square crops at the image's own resolution."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from gsiqa.media.base import Frame, Kind, Media
from gsiqa.samplers.base import Draw, Sampler, Views

GOLDEN = 0.6180339887498949


@dataclass(frozen=True, kw_only=True)
class Crops(Sampler):
    """Random crops to train on; a fixed, even spread of them to score."""

    kind: ClassVar[Kind] = "image"
    size: PositiveInt = 224
    train_crops: PositiveInt = 1
    """Averaged into one score, so that a blank crop need not explain its image's label."""
    eval_crops: PositiveInt = 25
    flip: bool = True
    """Mirror half of the training crops, left to right."""

    def sample(self, media: Media, draws: Sequence[Draw]) -> list[Views]:
        (image,) = media.frames([0])
        image = self._large_enough(image)
        return [{"crops": self._crops(image, draw)} for draw in draws]

    def _crops(self, image: Frame, draw: Draw) -> np.ndarray:
        room = np.array(image.shape[:2]) - self.size
        if draw is None:
            corners = self._spread(room)
        else:
            corners = draw.integers(room + 1, size=(self.train_crops, 2))
        crops = np.stack([image[y : y + self.size, x : x + self.size] for y, x in corners])
        if draw is not None and self.flip and draw.random() < 0.5:
            # Moving each pixel as one 3-byte item is several times faster than byte by byte.
            crops = crops.view("V3")[:, :, ::-1].copy().view(np.uint8)
        return crops

    def _spread(self, room: np.ndarray) -> np.ndarray:
        """Corners with one crop in every row and column of a grid, in golden-ratio order."""
        steps = np.linspace(0, 1, self.eval_crops) if self.eval_crops > 1 else np.array([0.5])
        order = np.argsort(np.argsort((0.5 + GOLDEN * np.arange(self.eval_crops)) % 1))
        corners = np.rint(np.stack([steps[order], steps], axis=1) * room).astype(int)
        return np.unique(corners, axis=0)

    def _large_enough(self, image: Frame) -> Frame:
        """Mirror a small image outwards. Enlarging it would add blur that it does not have."""
        lack = [max(0, self.size - side) for side in image.shape[:2]]
        if not any(lack):
            return image
        return np.pad(image, [*((n // 2, n - n // 2) for n in lack), (0, 0)], mode="symmetric")
