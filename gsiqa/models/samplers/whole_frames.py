"""SplatQA's input: whole frames at their own size, with the reference's behind them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt
from torch import Tensor

from gsiqa.media.base import Kind, Media
from gsiqa.models.samplers.base import Rng, Views, normalised
from gsiqa.models.samplers.crops import at_least
from gsiqa.models.samplers.cuts import Cut
from gsiqa.models.samplers.video import Extract, VideoSampler


@dataclass(frozen=True, kw_only=True)
class WholeClips(VideoSampler):
    clips: PositiveInt = 4
    run: PositiveInt = 4
    """Consecutive frames in a clip. Three are the fewest that show flicker."""
    reference: bool | None = None
    """None leaves it to the label table."""
    pixels: bool = False
    """Give pixels, for a backbone that is tuned. Otherwise only its frozen features are needed."""
    train_size: PositiveInt = 384
    """A batch must have one size, so a backbone is tuned on squares of this side."""

    @property
    def uses_reference(self) -> bool:
        return bool(self.reference)

    def cuts(self, length: int, rng: Rng) -> dict[str, Cut]:
        return {}

    def sample_with_features(
        self, media: Media, rngs: Sequence[Rng], extract: Extract | None
    ) -> tuple[list[Views], np.ndarray | None]:
        if self.pixels:
            return [{"frames": self._pixels(media, rng)} for rng in rngs], None
        summaries = [extract(clip[None]) for clip in self.whole_clips(media)] if extract else []
        return [{} for _ in rngs], np.concatenate(summaries) if summaries else None

    def normalise(self, name: str, view: Tensor) -> Tensor:
        pictures = view.shape[-1] // 3
        return normalised(view, self.mean * pictures, self.std * pictures)

    def whole_clips(self, media: Media, clips: int | None = None) -> Iterator[np.ndarray]:
        """From the middle of equal stretches, one at a time."""
        run = min(self.run, len(media))
        count = min(clips or self.clips, len(media) // run)
        starts = (np.arange(count) * len(media) + (len(media) - count * run) // 2) // count
        frames = media.frames((starts[:, None] + np.arange(run)).ravel().tolist())
        return (np.stack(list(islice(frames, run))) for _ in starts)

    def _pixels(self, media: Media, rng: Rng) -> np.ndarray:
        if rng is None:
            return np.stack(list(self.whole_clips(media)))
        run = min(self.run, len(media))
        start = int(rng.integers(len(media) - run + 1))
        frames = [at_least(f, self.train_size) for f in media.frames(range(start, start + run))]
        frames += frames[-1:] * (self.run - run)
        y, x = rng.integers(np.array(frames[0].shape[:2]) - self.train_size + 1)
        clip = np.stack([f[y : y + self.train_size, x : x + self.train_size] for f in frames])
        return (clip[:, :, ::-1] if rng.random() < 0.5 else clip)[None]


@dataclass(frozen=True, kw_only=True)
class WholeFrames(WholeClips):
    """For images. A video is scored by `clips` single frames."""

    kind: ClassVar[Kind] = "image"
    clips: PositiveInt = 8
    run: PositiveInt = 1

    def cover(self, image: Tensor) -> dict[str, Tensor]:
        return {"frames": image[:, :, None]}
