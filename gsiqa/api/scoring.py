"""Score pictures, videos and splats from Python."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import torch
from torch import nn

from gsiqa.media.base import Preparation
from gsiqa.media.opener import Opener
from gsiqa.runtime.hardware import Precision, chosen_device
from gsiqa.scoring.score_table import score_table
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.by_name import Source, load_scorers
from gsiqa.scoring.scorers.loss import loss_of
from gsiqa.scoring.scorers.settings import Settings

type PathLike = str | os.PathLike[str]
type Device = torch.device | str | None


def load(
    source: Source,
    device: Device = None,
    precision: Precision | None = None,
    workers: int = 0,
    *,
    weights: PathLike | None = None,
    frames: int | None = None,
    endpoint: str | None = None,
    background: str | None = None,
) -> Scorer:
    """A name from `gsiqa list`, a checkpoint or a saved fusion, as a callable scorer.

    It runs on the GPU if there is one. The options are those of `gsiqa score`.
    """
    settings = settings_of(device, precision, weights, frames, endpoint, background, workers)
    return load_scorers([source], settings)[0]


def score(
    paths: PathLike | Sequence[PathLike],
    scorers: Source | Sequence[Source],
    reference: PathLike | None = None,
    *,
    video: bool = False,
    maps: PathLike | None = None,
    device: Device = None,
    precision: Precision | None = None,
    weights: PathLike | None = None,
    frames: int | None = None,
    endpoint: str | None = None,
    background: str | None = None,
) -> pd.DataFrame:
    """What `gsiqa score` writes: `id`, a column for each scorer, then `set`, `view` and `error`."""
    table, _ = score_table(
        [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)],
        [scorers] if isinstance(scorers, str | os.PathLike | Scorer) else list(scorers),
        None if reference is None else Path(reference),
        video,
        settings_of(device, precision, weights, frames, endpoint, background),
        None if maps is None else Path(maps).expanduser(),
    )
    if reasons := list(filter(None, table["error"])):
        text = f"{len(reasons)} of {len(table)} rows failed; see the `error` column. {reasons[0]}"
        warnings.warn(text, stacklevel=2)
    return table


def as_loss(source: Source, device: Device = None, *, weights: PathLike | None = None) -> nn.Module:
    """A frozen module, `loss(render, reference)`, that is lower for a better render."""
    return loss_of(load(source, device, weights=weights))


def settings_of(
    device: Device,
    precision: Precision | None,
    weights: PathLike | None,
    frames: int | None,
    endpoint: str | None,
    background: str | None,
    workers: int = 0,
) -> Settings:
    def opener_for(remembered: Preparation) -> Opener:
        return Opener(Preparation(remembered.resize, background or remembered.background))

    folder = None if weights is None else Path(weights).expanduser()
    return Settings(chosen_device(device), precision, workers, frames, folder, endpoint, opener_for)
