"""From files to views: the one path that training, validation and scoring all take."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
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
MOST_THREADS = 16


@dataclass
class ViewSource:
    sampler: Sampler
    opener: Opener
    extractor: Extractor | None = None
    workers: int = 0
    on_gpu: bool = False

    def __post_init__(self) -> None:
        self.opener = replace(self.opener, threads=cores())

    def evaluations(self, stimuli: Sequence[Stimulus], keep: bool = False) -> Iterator[Tensors]:
        """Each file's evaluation views. `keep` says that they will be wanted again."""
        return self._ahead(partial(ViewSource._evaluation, keep=keep), stimuli, pin=self.on_gpu)

    def trainings(
        self, rows: Sequence[tuple[Stimulus, str]], schedule: Schedule
    ) -> Iterator[Tensors]:
        """For each file and the name of its random stream, one epoch's draws, stacked."""
        return self._ahead(partial(ViewSource._training, schedule=schedule), rows)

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

    def _ahead[Item](
        self, load: Callable[[ViewSource, Item], Tensors], items: Sequence[Item], pin: bool = False
    ) -> Iterator[Tensors]:
        """In order. A GPU leaves the cores free, so they load ahead even without workers."""
        at_once = min(len(items), self.workers or self.on_gpu * min(MOST_THREADS, cores() - 1))
        source = copy(self)
        if at_once and len(items) > 1:
            threads = max(1, cores() // at_once) if self.on_gpu else 1
            source.opener = replace(self.opener, threads=threads)
        if self.workers and not self.extractor:
            yield from in_workers(partial(load, source), items, self.workers, pin)
        elif at_once < 2:
            yield from (load(source, item) for item in items)
        else:
            # Frozen features are made on the device, which a worker process cannot reach.
            def loaded(item: Item) -> Tensors:
                return {n: v.pin_memory() if pin else v for n, v in load(source, item).items()}

            with ThreadPoolExecutor(at_once) as pool:
                yield from pool.map(loaded, items, buffersize=2 * at_once)

    def _videos(self) -> VideoViews | None:
        if isinstance(self.sampler, VideoSampler):
            return VideoViews(self.sampler, self.opener, self.extractor)
        return None

    def _evaluation(self, stimulus: Stimulus, keep: bool) -> Tensors:
        if videos := self._videos():
            return _tensors(videos.evaluation(stimulus, keep))
        return self.of_media(self.opener.open(stimulus))

    def _training(self, row: tuple[Stimulus, str], schedule: Schedule) -> Tensors:
        stimulus, stream = row
        if videos := self._videos():
            return _tensors(videos.training(stimulus, stream, schedule))
        rngs = schedule.rngs(stream, schedule.epoch)
        return _tensors(stacked(self.sampler.sample(self.opener.open(stimulus), rngs)))


def _tensors(views: Views) -> Tensors:
    return {
        name: torch.from_numpy(np.require(v, requirements=["C", "W"])) for name, v in views.items()
    }
