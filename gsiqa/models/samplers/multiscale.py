"""MUSIQ's patches: the whole image at two small sizes and its own, with its aspect kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor

from gsiqa.media.base import Frame, Kind, Media
from gsiqa.models.samplers import covering
from gsiqa.models.samplers.base import Rgb, Rng, Sampler, Views
from gsiqa.models.samplers.crops import GOLDEN, mirrored
from gsiqa.models.samplers.cuts import resized

PATCH, GRID, SCALES = 32, 10, 3
GREY = 128
"""Fills patches that reach over the edge: the byte nearest to a normalised zero."""


@dataclass(frozen=True, kw_only=True)
class Multiscale(Sampler):
    """`places` holds each patch's scale, from 1, and its row and column on a 10×10 grid.

    A batch of unlike images is padded with zeros, so scale 0 means that there is no patch.
    """

    kind: ClassVar[Kind] = "image"
    mean: Rgb = (0.5, 0.5, 0.5)
    std: Rgb = (0.5, 0.5, 0.5)
    long_sides: tuple[PositiveInt, PositiveInt] = (224, 384)
    train_patches: PositiveInt | None = 512
    """The most to take at the image's own size, at random. None takes all."""
    eval_patches: PositiveInt | None = None
    """The same for scoring, evenly spread."""
    flip: bool = True

    def sample(self, media: Media, rngs: Sequence[Rng]) -> list[Views]:
        (image,) = media.frames([0])
        # Bicubic without antialiasing, as in the PyTorch port whose weights can be imported.
        sizes = self._small_sizes(image.shape[:2])
        small = [resized(image, *size, antialias=False, mode="bicubic") for size in sizes]
        scales = [_tiles(each) for each in (*small, image)]
        return [self._views(scales, rng) for rng in rngs]

    def cover(self, image: Tensor) -> dict[str, Tensor]:
        sizes = self._small_sizes(image.shape[-2:])
        small = [F.interpolate(image, size, mode="bicubic") for size in sizes]
        patches, places = [], []
        for scale, each in enumerate((*small, image), 1):
            top_and_bottom, sides = (covering.halves(-side % PATCH) for side in each.shape[-2:])
            padded = F.pad(each[0], [*sides, *top_and_bottom])
            tiles = padded.unfold(1, PATCH, PATCH).unfold(2, PATCH, PATCH)
            rows, columns = tiles.shape[1:3]
            row, column = np.divmod(np.arange(rows * columns), columns)
            patches.append(tiles.flatten(1, 2))
            places.append(torch.from_numpy(_places(scale, row, column, rows, columns)))
        return {
            "patches": torch.cat(patches, dim=1)[None],
            "places": torch.cat(places)[None].to(image.device),
        }

    def _small_sizes(self, sides: Sequence[int]) -> list[tuple[int, int]]:
        zooms = (long / max(sides) for long in sorted(self.long_sides))
        return [(max(1, round(sides[0] * z)), max(1, round(sides[1] * z))) for z in zooms]

    def _views(self, scales: list[np.ndarray], rng: Rng) -> Views:
        flipped = rng is not None and self.flip and rng.random() < 0.5
        patches, places = [], []
        for scale, tiles in enumerate(scales, 1):
            rows, columns = tiles.shape[:2]
            chosen = np.arange(rows * columns)
            row, column = np.divmod(self._some(chosen, rng) if scale == SCALES else chosen, columns)
            patches.append(tiles[row, columns - 1 - column if flipped else column])
            places.append(_places(scale, row, column, rows, columns))
        pixels = np.concatenate(patches)[None]
        return {
            "patches": mirrored(pixels) if flipped else pixels,
            "places": np.concatenate(places)[None],
        }

    def _some(self, patches: np.ndarray, rng: Rng) -> np.ndarray:
        most = self.eval_patches if rng is None else self.train_patches
        if most is None or most >= len(patches):
            return patches
        if rng is not None:
            return rng.choice(patches, most, replace=False)
        # Equal steps could fall in one column. Golden-ratio steps never line up.
        return np.sort(np.argsort(GOLDEN * patches % 1)[:most])


def _tiles(image: Frame) -> np.ndarray:
    """(rows, columns, PATCH, PATCH, 3), with the image in the middle of them."""
    lack = [-side % PATCH for side in image.shape[:2]]
    padded = np.pad(image, [*map(covering.halves, lack), (0, 0)], constant_values=GREY)
    return padded.reshape(len(padded) // PATCH, PATCH, -1, PATCH, 3).swapaxes(1, 2)


def _places(scale: int, row: np.ndarray, column: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return np.stack([np.full_like(row, scale), _on_grid(row, rows), _on_grid(column, columns)], 1)


def _on_grid(index: np.ndarray, count: int) -> np.ndarray:
    # In float32, as a nearest-neighbour resize rounds.
    return (index.astype(np.float32) * np.float32(GRID / count)).astype(index.dtype)
