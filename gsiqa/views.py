"""From files to views: the one path that training, validation and scoring all take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Media
from gsiqa.media.opener import Opener
from gsiqa.samplers.base import Sampler, Views
from gsiqa.seeds import generator_for

Item = TypeVar("Item")
Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class ViewSource:
    sampler: Sampler
    opener: Opener

    def evaluation(self, source: Path | Media) -> Tensors:
        media = self.opener.open(source) if isinstance(source, Path) else source
        return _tensors(self.sampler.sample(media, [None])[0])

    def training(self, path: Path, stream: str, draws: Sequence[int]) -> Tensors:
        """Numbered draws of a named random stream, stacked: the same whoever asks, and whenever."""
        generators = [generator_for(stream, draw) for draw in draws]
        drawn = self.sampler.sample(self.opener.open(path), generators)
        return _tensors({name: np.stack([views[name] for views in drawn]) for name in drawn[0]})


def _tensors(views: Views) -> Tensors:
    return {name: torch.from_numpy(view) for name, view in views.items()}


def in_workers(
    load: Callable[[Item], Any], items: Sequence[Item], workers: int, pin: bool = False
) -> Iterator[Any]:
    """`load` of each item, in order, run ahead by worker processes."""
    loader = DataLoader(
        _Loads(load, items),
        batch_size=None,
        num_workers=min(workers, len(items)) if len(items) > 1 else 0,
        pin_memory=pin,
        # Its own generator, so that starting a loader draws nothing from the model's stream.
        generator=torch.Generator(),
    )
    for loaded in loader:
        if isinstance(loaded, GsiqaError):
            raise loaded
        yield loaded


@dataclass(frozen=True)
class _Loads(Dataset):
    load: Callable[[Any], Any]
    items: Sequence[Any]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        try:
            return self.load(self.items[index])
        except GsiqaError as error:
            # Raised here, the loader would wrap the message in the worker's traceback.
            return error
