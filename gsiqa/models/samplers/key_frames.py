"""SimpleVQA's input: a few large key frames, and a small run of frames after each for motion."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt
from torch import Tensor

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame
from gsiqa.models.samplers.base import Rgb, Rng, normalised
from gsiqa.models.samplers.cuts import Cut, SharedFrame
from gsiqa.models.samplers.video import VideoSampler


@dataclass(frozen=True, kw_only=True)
class KeyFrames(VideoSampler):
    every: PositiveInt = 30
    """Frames between key frames. Counted and not timed, as a folder of frames has no rate."""
    most: PositiveInt = 32
    """A longer video's key frames lie further apart."""
    train_frames: PositiveInt = 8
    short_side: PositiveInt = 520
    size: PositiveInt = 448
    motion_frames: PositiveInt = 32
    motion_size: PositiveInt = 224
    motion_mean: Rgb = (0.45, 0.45, 0.45)
    motion_std: Rgb = (0.225, 0.225, 0.225)

    def __post_init__(self) -> None:
        if self.size > self.short_side:
            raise GsiqaError(f"sampler.size={self.size} is larger than sampler.short_side.")

    def cuts(self, length: int, rng: Rng) -> dict[str, Cut]:
        keys, places = self._keys(length), np.full((self.most, 2), 0.5)
        if rng is not None:
            keys = np.sort(np.resize(rng.permutation(keys), self.train_frames))
            places = rng.random((self.train_frames, 2))

        def take(frame: SharedFrame, slot: tuple[int, ...]) -> Frame:
            pixels = frame.with_short_side(self.short_side)
            top, left = np.rint(places[slot[1]] * (np.array(pixels.shape[:2]) - self.size)).astype(
                int
            )
            return pixels[top : top + self.size, left : left + self.size]

        return {"frames": Cut(keys[None], take)}

    def feature_cuts(self, length: int) -> list[Cut]:
        def take(frame: SharedFrame, slot: tuple[int, ...]) -> Frame:
            return frame.resized(self.motion_size, self.motion_size, antialias=True)

        runs = self._keys(length)[:, None] + np.arange(self.motion_frames)
        return [Cut(run[None], take) for run in np.minimum(runs, length - 1)]

    def normalise(self, name: str, view: Tensor) -> Tensor:
        if name == "features":
            return normalised(view, self.motion_mean, self.motion_std)
        return super().normalise(name, view)

    def _keys(self, length: int) -> np.ndarray:
        count = max(1, length // self.every)
        return np.arange(min(count, self.most)) * max(self.every, length // self.most)
