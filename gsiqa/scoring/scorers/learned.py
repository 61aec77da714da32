"""A checkpoint as a scorer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import torch
from torch import Tensor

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
from gsiqa.models.inference import each_raw_scores, raw_scores
from gsiqa.models.views import Tensors, ViewSource
from gsiqa.runtime.hardware import Precision, default_device, resolved
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers.base import QualityMap, Scorer, ScorerInfo, Scores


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
        self.identity = digest(fingerprint(checkpoint.path), resolved(self.precision, self.device))
        self._fast_network = for_scoring(self.network)
        self.opener = opener or Opener(self.card.preparation)
        extractor = Extractor.of(self.network, self.sampler, self.precision)
        self._source = ViewSource(
            self.sampler, self.opener, extractor, workers, self.device.type == "cuda"
        )
        self.shares_decoding = not self._source.workers

    def of_media(self, media: Media, reference: Media | None) -> Scores:
        return self._mapped(
            self._raw(self._source.of_media(self._seen(media, reference))), "this input"
        )

    @torch.no_grad()
    def quality_map(self, media: Any, reference: Any = None, *, video: bool = False) -> QualityMap:
        if not self.has_maps:
            return super().quality_map(media, reference)
        network: Any = self._fast_network
        (clip,) = self.sampler.whole_clips(
            self._seen(*self.opened(media, reference, video)), clips=1
        )
        frames = self.sampler.normalise("frames", torch.from_numpy(clip[None]).to(self.device))
        raw, middle = network.quality_map(frames)[0].cpu().numpy(), len(clip) // 2
        loss = 1 - raw[middle] if self.info.higher_is_better else raw[middle]
        scale = self.card.maps["score"]
        scores = scale.offset + scale.slope * raw[middle]
        return QualityMap(clip[middle, ..., :3], scores, network.cell, loss)

    def score(self, stimuli: Sequence[Stimulus]) -> Iterator[Scores]:
        source = replace(self._source, opener=self.opener)
        views = source.evaluations(stimuli)
        found = each_raw_scores(self._fast_network, self.sampler, views, self.precision)
        for stimulus, raw in zip(stimuli, found, strict=True):
            yield self._mapped(raw, stimulus.path)

    def _seen(self, media: Media, reference: Media | None) -> Media:
        return Paired(media, reference) if reference and self.info.needs_reference else media

    def _raw(self, views: Tensors) -> dict[str, Tensor]:
        return raw_scores(self._fast_network, self.sampler, views, self.precision)

    def _mapped(self, raw: dict[str, Tensor], what: object) -> Scores:
        scores = {name: to_scale(float(raw[name])) for name, to_scale in self.card.maps.items()}
        if not math.isfinite(scores["score"]):
            raise GsiqaError(f"{self.info.name} gives {scores['score']} for {what}.")
        return scores
