"""The functions that `import gsiqa` offers."""

import os
from pathlib import Path

import torch

from gsiqa import checkpoint
from gsiqa.hardware import Precision
from gsiqa.scorers.learned import LearnedScorer


def load(
    source: str | os.PathLike[str],
    device: torch.device | str | None = None,
    precision: Precision | None = None,
    workers: int = 0,
) -> LearnedScorer:
    """A checkpoint as a callable scorer, on the GPU if there is one."""
    return LearnedScorer(
        checkpoint.read(Path(source).expanduser()), device, precision, workers=workers
    )
