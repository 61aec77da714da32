"""From files to views: the one path that training, validation and scoring all take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gsiqa.manifest import Stimulus
from gsiqa.media.base import InMemory, Media, evenly_spread
from gsiqa.media.opener import Opener
from gsiqa.models.features import Extractor
from gsiqa.models.samplers.base import Sampler, Views, stacked
from gsiqa.models.samplers.video import VideoSampler
from gsiqa.models.video_views import Schedule, VideoViews
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.progress import progress
from gsiqa.runtime.workers import in_workers

type Tensors = dict[str, Tensor]

POOLED_FRAMES = 8
"""An image model scores a video by this many frames, evenly spread."""


@dataclass
class ViewSource:
    sampler: Sampler
    opener: Opener
    extractor: Extractor | None = None
    workers: int = 0
    pin: bool = False

    def __post_init__(self) -> None:
        # Frozen features are made on the device, which a worker cannot reach.
        self.workers = 0 if self.extractor else self.workers
        self.opener = replace(self.opener, threads=1 if self.workers else cores())

    def evaluations(self, stimuli: Sequence[Stimulus], keep: bool = False) -> Iterator[Tensors]:
        """Each file's evaluation views. `keep` says that they will be wanted again."""
        return in_workers(partial(self._evaluation, keep), stimuli, self.workers, self.pin)

    def trainings(
        self, rows: Sequence[tuple[Stimulus, str]], schedule: Schedule
    ) -> Iterator[Tensors]:
        """For each file and the name of its random stream, one epoch's draws, stacked."""
        return in_workers(partial(self._training, schedule), rows, self.workers, self.pin)

    def cache_features(self, stimuli: Sequence[Stimulus]) -> None:
        """Before the first epoch, and in order: stills in a row share their reference's."""
        if self.sampler.kind == "image" and self.extractor and self.opener.cache.cap_bytes:
            ordered = sorted(stimuli, key=lambda stimulus: str(stimulus.reference))
            for _ in progress(self.evaluations(ordered), "Making features", len(ordered)):
                pass

    def of_media(self, media: Media) -> Tensors:
        if videos := self._videos():
            return _tensors(videos.of_media(media))
        frames = media.frames(evenly_spread(len(media), POOLED_FRAMES))
        each = [self.sampler.sample(InMemory([frame]), [None])[0] for frame in frames]
        return _tensors({name: np.concatenate([views[name] for views in each]) for name in each[0]})

    def _videos(self) -> VideoViews | None:
        if isinstance(self.sampler, VideoSampler):
            return VideoViews(self.sampler, self.opener, self.extractor)
        return None

    def _evaluation(self, keep: bool, stimulus: Stimulus) -> Tensors:
        if videos := self._videos():
            return _tensors(videos.evaluation(stimulus, keep))
        return self.of_media(self.opener.open(stimulus))

    def _training(self, schedule: Schedule, row: tuple[Stimulus, str]) -> Tensors:
        stimulus, stream = row
        if videos := self._videos():
            return _tensors(videos.training(stimulus, stream, schedule))
        rngs = schedule.rngs(stream, schedule.epoch)
        return _tensors(stacked(self.sampler.sample(self.opener.open(stimulus), rngs)))


def _tensors(views: Views) -> Tensors:
    return {
        name: torch.from_numpy(np.require(v, requirements=["C", "W"])) for name, v in views.items()
    }
