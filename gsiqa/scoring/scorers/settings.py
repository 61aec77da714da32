"""What a user may choose about scorers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch

from gsiqa.backbones.weights import WeightStore
from gsiqa.errors import GsiqaError
from gsiqa.media.base import Preparation
from gsiqa.media.opener import Opener
from gsiqa.runtime.hardware import Precision, cores, default_device


@dataclass(frozen=True)
class Settings:
    device: torch.device = field(default_factory=default_device)
    precision: Precision | None = None
    """For checkpoints and language models. Metrics are always float32."""
    workers: int = 0
    frames: int | None = None
    weights: Path | None = None
    endpoint: str | None = None
    opener_for: Callable[[Preparation], Opener] = Opener
    """Takes what a checkpoint remembers of its files' preparation, and may overrule it."""

    def __post_init__(self) -> None:
        if self.frames is not None and (not isinstance(self.frames, int) or self.frames < 1):
            raise GsiqaError(f"The number of frames must be 1 or more, not {self.frames}.")

    def opener(self) -> Opener:
        return replace(self.opener_for(Preparation()), threads=cores())

    def store(self) -> WeightStore:
        advice = ", and add --weights DIR (weights=DIR in eval.py and in Python)"
        return WeightStore(self.weights, advice)
