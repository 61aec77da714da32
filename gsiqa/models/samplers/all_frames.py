"""VSFA's input: every frame at its own size, for the frozen part alone."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from gsiqa.models.samplers.base import Rng
from gsiqa.models.samplers.cuts import Cut
from gsiqa.models.samplers.video import VideoSampler

FRAMES_AT_ONCE = 2


@dataclass(frozen=True, kw_only=True)
class AllFrames(VideoSampler):
    stride: PositiveInt = 1

    def cuts(self, length: int, rng: Rng) -> dict[str, Cut]:
        return {}

    def feature_cuts(self, length: int) -> list[Cut]:
        indices = np.arange(0, length, self.stride)
        groups = np.split(indices, range(FRAMES_AT_ONCE, len(indices), FRAMES_AT_ONCE))
        return [Cut(group, lambda frame, slot: frame.pixels) for group in groups]
