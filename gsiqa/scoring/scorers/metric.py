"""An image metric as a scorer. A video's score is the mean of its frames'."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from xxhash import xxh3_64_hexdigest

from gsiqa.catalogue import METRICS
from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.media.cache import fingerprint
from gsiqa.runtime.hardware import resolved
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.metrics.base import Metric, Picture, in_float64
from gsiqa.scoring.scorers.base import Mapped, QualityMap, ScorerInfo, Scores
from gsiqa.scoring.scorers.frames import FrameBatch, FrameScorer
from gsiqa.scoring.scorers.settings import Settings


@dataclass
class RunningSum:
    """Left on the device, which then never waits between frames. A tensor for each frame would
    pin the heap between the frames' own blocks, and memory would grow with the video."""

    total: Tensor | float = 0.0
    count: int = 0
    worst: QualityMap | None = None


class MetricScorer(FrameScorer):
    def __init__(self, info: ScorerInfo, metric: Metric, settings: Settings) -> None:
        self.info, self.metric = info, metric
        self.opener, self.device, self.frames = settings.opener(), settings.device, settings.frames
        self.has_maps, self.lasting = metric.glaring is not None, info.name in METRICS
        folder = settings.weights and settings.weights.is_dir() and fingerprint(settings.weights)
        values = (each.cpu().contiguous().numpy() for each in metric.state_dict().values())
        weights = map(xxh3_64_hexdigest, values if self.lasting else ())
        asked = settings.precision or "auto"
        how = self.device.type, asked, resolved(asked, self.device)
        self.identity = digest(info.name, self.frames, *how, folder, *weights)

    def tally(self) -> RunningSum:
        return RunningSum()

    def add(
        self, tallies: Sequence[RunningSum], renders: FrameBatch, reference: FrameBatch | None
    ) -> None:
        other = reference.picture if reference and self.info.needs_reference else None
        try:
            if self.adds_maps and other:
                scores = self._mapped(tallies, renders, other)
            else:
                scores = self.metric.measure(renders.picture, other)
        except GsiqaError as error:
            raise GsiqaError(f"{self.info.name}: {error}.") from error
        except torch.OutOfMemoryError as error:
            raise ScorerUnusable(
                f"{self.info.name} does not fit in the memory of {self.device} at this size. "
                "Run fewer scorers at once, or run on the CPU."
            ) from error
        for tally, score in zip(tallies, in_float64(scores), strict=True):
            tally.total += score
            tally.count += 1

    def total(self, tally: RunningSum) -> Scores:
        mean = float(tally.total) / tally.count
        if not math.isfinite(mean):
            raise GsiqaError(f"{self.info.name} is not defined for {self.metric.undefined}.")
        return Mapped({"score": mean}, tally.worst) if tally.worst else {"score": mean}

    def _mapped(self, tallies: Sequence[RunningSum], renders: FrameBatch, other: Picture) -> Tensor:
        """The scores. Each tally keeps the map of its worst frame."""
        perfect, glaring = self.metric.perfect, self.metric.glaring
        assert perfect is not None and glaring is not None
        maps = self.metric.mapped(renders.picture, other)
        for tally, frame, pixels in zip(tallies, renders.frames, maps.cpu().numpy(), strict=True):
            loss = (pixels - perfect) / (glaring - perfect)
            if tally.worst is None or loss.mean() > tally.worst.loss.mean():
                tally.worst = QualityMap(frame.pixels, pixels, 1, loss)
        return maps.mean((1, 2))
