"""What the video samplers have in common."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from jaxtyping import Int

from gsiqa.media.base import Kind, Media
from gsiqa.models.samplers.base import Rng, Sampler, Views
from gsiqa.models.samplers.cuts import Cut, cut_all

type Extract = Callable[[np.ndarray], np.ndarray]
"""A network's frozen part: bytes (n, [time,] height, width, 3) to features (n, width)."""


@dataclass(frozen=True, kw_only=True)
class VideoSampler(Sampler):
    kind: ClassVar[Kind] = "video"

    @abstractmethod
    def cuts(self, length: int, rng: Rng) -> dict[str, Cut]:
        """The named views of one sample from a video of this many frames."""

    def feature_cuts(self, length: int) -> list[Cut]:
        """The inputs of the network's frozen part, a few at a time. The same for every sample."""
        return []

    def sample(self, media: Media, rngs: Sequence[Rng]) -> list[Views]:
        return self.sample_with_features(media, rngs, None)[0]

    def sample_with_features(
        self, media: Media, rngs: Sequence[Rng], extract: Extract | None
    ) -> tuple[list[Views], np.ndarray | None]:
        planned = [self.cuts(len(media), rng) for rng in rngs]
        frozen = (
            [replace(c, reduce=extract) for c in self.feature_cuts(len(media))] if extract else []
        )
        arrays = iter(cut_all(media, [*(c for cuts in planned for c in cuts.values()), *frozen]))
        samples = [{name: next(arrays) for name in cuts} for cuts in planned]
        return samples, np.concatenate(list(arrays)) if frozen else None


def segment_runs(
    length: int, segments: int, run: int, stride: int, rng: Rng
) -> Int[np.ndarray, "segments run"]:
    """A run of frames from each of so many equal segments: anywhere to train, centred to score.

    Runs that pass the end wrap round, as in FAST-VQA.
    """
    span = length // segments
    # The authors' floor division would give a very short video its first frame throughout.
    starts = np.arange(segments) * span if span else np.arange(segments) * length // segments
    room = max(0, span - run * stride)
    offsets = rng.integers(room, size=segments) if rng is not None and room else room // 2
    return ((starts + offsets)[:, None] + stride * np.arange(run)) % length
