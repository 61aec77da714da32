"""A checkpoint as a scorer."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor

from gsiqa import registry
from gsiqa.backbones.resnet import with_norms_folded
from gsiqa.checkpoint import Checkpoint
from gsiqa.errors import GsiqaError
from gsiqa.features import Extractor
from gsiqa.hardware import Precision, default_device
from gsiqa.inference import raw_scores
from gsiqa.manifest import Stimulus
from gsiqa.media.arrays import from_memory
from gsiqa.media.base import Kind
from gsiqa.media.opener import Opener, kind_of
from gsiqa.scorers.base import ScorerInfo, Scores
from gsiqa.views import Tensors, ViewSource


class LearnedScorer:
    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device | str | None = None,
        precision: Precision | None = None,
        opener: Opener | None = None,
        workers: int = 0,
    ) -> None:
        self.card = checkpoint.card
        self.device = torch.device(device) if device else default_device()
        self.precision = precision or cast(Precision, self.card.precision)
        self.network = checkpoint.network().to(self.device)
        self.sampler = registry.samplers.build(self.card.sampler)
        self.info = ScorerInfo(
            name=self.card.name,
            kinds=("image", "video") if self.sampler.kind == "image" else ("video",),
            needs_reference=False,
            higher_is_better=self.card.higher_is_better,
        )
        self._fast_network = with_norms_folded(self.network)
        opener = opener or Opener(self.card.preparation)
        extractor = Extractor.of(self.network, self.sampler, self.precision)
        self._source = ViewSource(
            self.sampler, opener, extractor, workers, self.device.type == "cuda"
        )

    def __call__(self, media: Any, reference: Any = None) -> float:
        """Score a path, a Pillow image, an array or a tensor. The reference is not used."""
        return self.parts(media)["score"]

    def parts(self, media: Any) -> Scores:
        """`score`, and the scores of the network's branches if it has any."""
        if isinstance(media, str | os.PathLike):
            return next(self.score([Stimulus(Path(media).expanduser().absolute())]))
        pixels = from_memory(media, self._source.opener.preparation)
        self.require_kind("video" if len(pixels) > 1 else "image", "this input")
        return self._mapped(self._raw(self._source.of_media(pixels)), "this input")

    def require_kind(self, kind: Kind, what: object) -> None:
        if kind not in self.info.kinds:
            raise GsiqaError(f"{self.info.name} scores videos, not still images: {what}.")

    def score(self, stimuli: Sequence[Stimulus]) -> Iterator[Scores]:
        paths = [stimulus.path for stimulus in stimuli]
        for path in paths:
            self.require_kind(kind_of(path), path)
        for path, views in zip(paths, self._source.evaluations(paths), strict=True):
            yield self._mapped(self._raw(views), path)

    def _raw(self, views: Tensors) -> dict[str, Tensor]:
        return raw_scores(self._fast_network, self.sampler, views, self.precision)

    def _mapped(self, raw: dict[str, Tensor], what: object) -> Scores:
        scores = {name: to_scale(float(raw[name])) for name, to_scale in self.card.maps.items()}
        if not math.isfinite(scores["score"]):
            raise GsiqaError(f"{self.info.name} gives {scores['score']} for {what}.")
        return scores
