"""An image metric as a scorer. A video's score is the mean of its frames'."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.metrics.base import Metric, in_float64
from gsiqa.scoring.scorers.base import ScorerInfo
from gsiqa.scoring.scorers.frames import FrameBatch, FrameScorer
from gsiqa.scoring.scorers.settings import Settings


@dataclass
class RunningSum:
    """Left on the device, which then never waits between frames. A tensor for each frame would
    pin the heap between the frames' own blocks, and memory would grow with the video."""

    total: Tensor | float = 0.0
    count: int = 0


class MetricScorer(FrameScorer):
    def __init__(self, info: ScorerInfo, metric: Metric, settings: Settings) -> None:
        self.info, self.metric = info, metric
        self.opener, self.device, self.frames = settings.opener(), settings.device, settings.frames
        self.identity = digest(info.name, self.frames, settings.weights)

    def tally(self) -> RunningSum:
        return RunningSum()

    def add(
        self, tallies: Sequence[RunningSum], renders: FrameBatch, reference: FrameBatch | None
    ) -> None:
        other = reference.picture if reference and self.info.needs_reference else None
        try:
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

    def total(self, tally: RunningSum) -> float:
        mean = float(tally.total) / tally.count
        if not math.isfinite(mean):
            raise GsiqaError(f"{self.info.name} is not defined for {self.metric.undefined}.")
        return mean
