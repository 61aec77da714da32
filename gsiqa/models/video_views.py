"""Views of videos, cached. Decoding costs far more than cutting, so one pass serves many epochs."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from gsiqa.manifest import Stimulus
from gsiqa.media.base import InMemory, Media
from gsiqa.media.opener import Opener, array_cache
from gsiqa.models.features import Extractor
from gsiqa.models.samplers.base import Rng, Views, stacked
from gsiqa.models.samplers.video import VideoSampler
from gsiqa.runtime.seeds import digest, generator_for

VERSION = 2
"""Part of every key. Raise it when a sampler's pixels change."""
CACHE_SHARE = 0.7
"""Of the cache's cap, for training views. The rest holds validation views and features."""
MOST_BYTES_A_PASS = 400e6


@dataclass(frozen=True)
class Schedule:
    epoch: int
    epochs: int
    repeats: int
    rows: int

    def rngs(self, stream: str, epoch: int) -> list[Rng]:
        """One for each of a row's samples in this epoch."""
        first = epoch * self.repeats
        return [generator_for(stream, first + repeat) for repeat in range(self.repeats)]


@dataclass(frozen=True)
class VideoViews:
    sampler: VideoSampler
    opener: Opener
    extractor: Extractor | None

    def of_media(self, media: Media) -> Views:
        (views,), features = self.sampler.sample_with_features(media, [None], self.extractor)
        return views | _as_views(features)

    def evaluation(self, stimulus: Stimulus, keep: bool) -> Views:
        key = self._key(stimulus)
        views, features = self._get(digest(key, "evaluation")), self._features(key)
        if views is None or (self.extractor and features is None):
            (views,), features = self._cut(stimulus, key, [None], features)
            if keep:
                self._put(digest(key, "evaluation"), views)
        return views | _as_views(features)

    def training(self, stimulus: Stimulus, stream: str, schedule: Schedule) -> Views:
        key = self._key(stimulus)

        def key_of(epoch: int) -> str:
            return digest(key, stream, epoch, schedule.repeats)

        views, features = self._get(key_of(schedule.epoch)), self._features(key)
        if views is None or (self.extractor and features is None):
            ahead = self._epochs_a_pass(schedule)
            first = schedule.epoch - schedule.epoch % ahead
            for spent in range(max(0, first - ahead), first):
                for name in _bytes_of_a_sample(self.sampler):
                    self.opener.cache.discard(digest(key_of(spent), name))
            epochs = range(schedule.epoch, min(first + ahead, schedule.epochs))
            rngs = [rng for epoch in epochs for rng in schedule.rngs(stream, epoch)]
            samples, features = self._cut(stimulus, key, rngs, features)
            views = stacked(samples[: schedule.repeats])
            for turn, epoch in enumerate(epochs if ahead > 1 else ()):
                self._put(
                    key_of(epoch), stacked(samples[turn * schedule.repeats :][: schedule.repeats])
                )
        # Every sample has the same features, so one copy stands for all.
        return views | stacked([_as_views(features)])

    def _epochs_a_pass(self, schedule: Schedule) -> int:
        each = max(1, sum(_bytes_of_a_sample(self.sampler).values()) * schedule.repeats)
        room = min(MOST_BYTES_A_PASS, CACHE_SHARE * self.opener.cache.cap_bytes / schedule.rows)
        return max(1, int(room // each))

    def _cut(
        self, stimulus: Stimulus, key: str, rngs: list[Rng], features: np.ndarray | None
    ) -> tuple[list[Views], np.ndarray | None]:
        extract = self.extractor if features is None else None
        # Pixels that are turned into features once would only crowd those out of the cache.
        opener = replace(self.opener, cache=array_cache(0)) if extract else self.opener
        seen = self._seen(stimulus)
        media = opener.pair(seen) if seen.reference else opener.open(seen)
        samples, made = self.sampler.sample_with_features(media, rngs, extract)
        if made is None:
            return samples, features
        self.opener.cache.put(self._features_key(key), made)
        return samples, made

    def _key(self, stimulus: Stimulus) -> str:
        return digest(VERSION, self.opener.key(self._seen(stimulus)), self.sampler)

    def _seen(self, stimulus: Stimulus) -> Stimulus:
        return stimulus if self.sampler.uses_reference else replace(stimulus, reference=None)

    def _features_key(self, key: str) -> str:
        return digest(key, self.extractor and self.opener.cache.cap_bytes and self.extractor.key)

    def _features(self, key: str) -> np.ndarray | None:
        return self.opener.cache.get(self._features_key(key)) if self.extractor else None

    def _get(self, key: str) -> Views | None:
        found = {n: self.opener.cache.get(digest(key, n)) for n in _bytes_of_a_sample(self.sampler)}
        views = {name: view for name, view in found.items() if view is not None}
        return views if len(views) == len(found) else None

    def _put(self, key: str, views: Views) -> None:
        for name, view in views.items():
            self.opener.cache.put(digest(key, name), view)


@cache
def _bytes_of_a_sample(sampler: VideoSampler) -> dict[str, int]:
    """By the view's name. A video sampler's views have one size, whatever the video's."""
    blank = InMemory([np.zeros((64, 64, 6 if sampler.uses_reference else 3), np.uint8)])
    return {name: view.nbytes for name, view in sampler.sample(blank, [generator_for()])[0].items()}


def _as_views(features: np.ndarray | None) -> Views:
    if features is None:
        return {}
    return {"features": features[None], "length": np.array([len(features)])}
