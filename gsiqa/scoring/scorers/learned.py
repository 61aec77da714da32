"""A checkpoint as a scorer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import torch

from gsiqa import registry
from gsiqa.backbones.folding import for_scoring
from gsiqa.errors import GsiqaError
from gsiqa.manifest import Stimulus
from gsiqa.media.base import Media
from gsiqa.media.cache import fingerprint
from gsiqa.media.opener import Opener
from gsiqa.media.paired import Paired
from gsiqa.models.checkpoint import Checkpoint
from gsiqa.models.features import Extractor
from gsiqa.models.inference import each_raw_scores
from gsiqa.models.views import Tensors, ViewSource
from gsiqa.runtime.hardware import Precision, default_device, resolved
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers.base import Mapped, QualityMap, Scorer, ScorerInfo, Scores


class LearnedScorer(Scorer):
    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device | str | None = None,
        precision: Precision | None = None,
        opener: Opener | None = None,
        workers: int = 0,
    ) -> None:
        self.path, self.card = checkpoint.path, checkpoint.card
        self.device = torch.device(device) if device else default_device()
        self.precision = precision or cast(Precision, self.card.precision)
        self.network = checkpoint.network().to(self.device)
        self.sampler = registry.samplers.build(self.card.sampler)
        self.info = ScorerInfo(
            name=self.card.name,
            kinds=("image", "video") if self.sampler.kind == "image" else ("video",),
            needs_reference=self.sampler.uses_reference,
            higher_is_better=self.card.higher_is_better,
        )
        self.has_maps = hasattr(self.network, "quality_map")
        self.seen = self.card.seen
        # A plugin's code may change between jobs, with no trace in the checkpoint.
        own = (type(part).__module__.startswith("gsiqa.") for part in (self.network, self.sampler))
        self.lasting = all(own)
        self.identity = digest(fingerprint(checkpoint.path), resolved(self.precision, self.device))
        self._fast_network = for_scoring(self.network, self.precision)
        self.opener = opener or Opener(self.card.preparation)
        extractor = Extractor.of(self.network, self.sampler, self.precision)
        self._source = ViewSource(
            self.sampler, self.opener, extractor, workers, self.device.type == "cuda"
        )
        self.shares_decoding = not self._source.workers

    def of_media(self, media: Media, reference: Media | None) -> Scores:
        seen = self._seen(media, reference)
        found = self._map_of(seen) if self.adds_maps else None
        if found and len(seen) == 1 and len(self.card.maps) == 1:
            # A still's score is its map's mean, so one pass gives both.
            return Mapped(self._finite({"score": float(found.scores.mean())}, "this input"), found)
        (scores,) = self._scored([self._source.of_media(seen)], ["this input"])
        return Mapped(scores, found) if found else scores

    def score(self, stimuli: Sequence[Stimulus]) -> Iterator[Scores]:
        if self.adds_maps:
            return super().score(stimuli)
        source = replace(self._source, opener=self.opener)
        return self._scored(source.evaluations(stimuli), [stimulus.path for stimulus in stimuli])

    def _each(self, pairs: Sequence[tuple[Any, Any]]) -> Iterator[Scores]:
        seen = (self._seen(*self.opened(*pair, video=True)) for pair in pairs)
        return self._scored(map(self._source.of_media, seen), ["this input"] * len(pairs))

    @torch.no_grad()
    def _map_of(self, seen: Media) -> QualityMap:
        """Of a video, the middle frame's."""
        network: Any = self._fast_network
        (clip,) = self.sampler.whole_clips(seen, clips=1)
        frames = self.sampler.normalise("frames", torch.from_numpy(clip[None]).to(self.device))
        raw, middle = network.quality_map(frames)[0].cpu().numpy(), len(clip) // 2
        loss = 1 - raw[middle] if self.info.higher_is_better else raw[middle]
        scale = self.card.maps["score"]
        scores = scale.offset + scale.slope * raw[middle]
        return QualityMap(clip[middle, ..., :3], scores, network.cell, loss)

    def _seen(self, media: Media, reference: Media | None) -> Media:
        return Paired(media, reference) if reference and self.info.needs_reference else media

    def _scored(self, views: Iterable[Tensors], names: Sequence[object]) -> Iterator[Scores]:
        found = each_raw_scores(self._fast_network, self.sampler, views, self.precision)
        for what, raw in zip(names, found, strict=True):
            scores = {name: to_scale(raw[name]) for name, to_scale in self.card.maps.items()}
            yield self._finite(scores, what)

    def _finite(self, scores: Scores, what: object) -> Scores:
        if not math.isfinite(scores["score"]):
            raise GsiqaError(f"{self.info.name} gives {scores['score']} for {what}.")
        return scores
