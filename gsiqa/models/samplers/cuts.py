"""Take many things from a video in one pass, keeping only the pixels that each needs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F

from gsiqa.media.base import Frame, Media

type Slot = tuple[int, ...]


def resized(
    pixels: Frame, height: int, width: int, antialias: bool, mode: str = "bilinear"
) -> Frame:
    """In eight bits."""
    image = torch.from_numpy(np.require(pixels, requirements="W"))[None].permute(0, 3, 1, 2)
    image = F.interpolate(image, (height, width), mode=mode, antialias=antialias)
    return image[0].permute(1, 2, 0).contiguous().numpy()


class SharedFrame:
    """One decoded frame. Each size of it is made once, however many cuts want it."""

    def __init__(self, pixels: Frame) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self._sizes = {(self.height, self.width, smooth): pixels for smooth in (False, True)}

    def resized(self, height: int, width: int, antialias: bool) -> Frame:
        if (height, width, antialias) not in self._sizes:
            self._sizes[height, width, antialias] = resized(self.pixels, height, width, antialias)
        return self._sizes[height, width, antialias]

    def with_short_side(self, side: int, antialias: bool = True) -> Frame:
        zoom = side / min(self.height, self.width)
        return self.resized(round(self.height * zoom), round(self.width * zoom), antialias)


@dataclass(frozen=True)
class Cut:
    indices: np.ndarray
    """The frame that fills each slot, such as (views, time). Any order, with repeats."""
    take: Callable[[SharedFrame, Slot], Frame]
    reduce: Callable[[np.ndarray], np.ndarray] | None = None
    """Applied as soon as every slot is filled, so that the pixels can be let go."""


def cut_all(media: Media, cuts: Sequence[Cut]) -> list[np.ndarray]:
    """For each cut, an array of (*indices.shape, height, width, 3), or its reduction."""
    uses: dict[int, list[tuple[int, Slot]]] = defaultdict(list)
    for number, cut in enumerate(cuts):
        for slot, index in np.ndenumerate(cut.indices):
            uses[int(index)].append((number, slot))
    unfilled = [cut.indices.size for cut in cuts]
    results: dict[int, np.ndarray] = {}
    order = sorted(uses)
    for index, pixels in zip(order, media.frames(order) if order else (), strict=True):
        frame = SharedFrame(pixels)
        for number, slot in uses[index]:
            cut = cuts[number]
            taken = cut.take(frame, slot)
            if number not in results:
                results[number] = np.empty((*cut.indices.shape, *taken.shape), np.uint8)
            results[number][slot] = taken
            unfilled[number] -= 1
            if cut.reduce and not unfilled[number]:
                results[number] = cut.reduce(results[number])
    return [results[number] for number in range(len(cuts))]
