"""A manifest's training and validation rows as batches."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gsiqa.manifest import Manifest
from gsiqa.models.video_views import Schedule
from gsiqa.models.views import Tensors, ViewSource
from gsiqa.runtime import distributed
from gsiqa.training.plan import Plan

type Drawn = tuple[np.ndarray, list[Tensors]]
"""A batch's rows, and a sample of each."""


class TrainingBatch(TypedDict):
    views: Tensors
    """Bytes, each (batch, views, ...)."""
    target: Tensor
    """(batch, scores), in the order of the card's maps."""
    ids: np.ndarray


class QualityData(LightningDataModule):
    def __init__(
        self,
        train: Manifest,
        val: Manifest,
        targets: np.ndarray,
        source: ViewSource,
        plan: Plan,
    ) -> None:
        super().__init__()
        self.ids = train.rows["id"].to_numpy()
        self.train_stimuli, self.val_stimuli = train.stimuli(), val.stimuli()
        self.targets = torch.tensor(targets, dtype=torch.float32)
        self.source, self.plan = source, plan

    def train_dataloader(self) -> _Sized:
        # Here, as the network is on its device by now, and the first epoch has not begun.
        share = slice(distributed.rank(), None, distributed.world_size())
        if self.trainer and not self.trainer.ckpt_path:
            self.source.cache_features([*self.train_stimuli, *self.val_stimuli][share])
        return _Sized(self._batches_from_here, self.plan.batches)

    def val_dataloader(self) -> _Sized:
        # Ranks must take equally many steps, so short shares wrap round; the module drops repeats.
        ranks, count = distributed.world_size(), len(self.val_stimuli)
        padded = np.arange(-(-count // ranks) * ranks) % max(count, 1)
        rows = padded[distributed.rank() :: ranks].tolist()
        return _Sized(partial(self._validation_rows, rows), len(rows))

    def batches(self, epoch: int, epochs: int, start: int = 0) -> Iterator[TrainingBatch]:
        """Stacked in a thread, so that a GPU does not stand idle while pixels are copied."""
        with ThreadPoolExecutor(1) as pool:
            yield from pool.map(self._batch, self._samples(epoch, epochs, start), buffersize=1)

    def _samples(self, epoch: int, epochs: int, start: int) -> Iterator[Drawn]:
        planned = self.plan.epoch(epoch, distributed.rank())[start:]
        uses_left = Counter(planned[..., 0].ravel().tolist())
        ids = self.ids
        needed = [(self.train_stimuli[row], f"{self.plan.seed}/{ids[row]}") for row in uses_left]
        loaded = self.source.trainings(needed, Schedule(epoch, epochs, self.plan.repeats, len(ids)))
        waiting: dict[int, Tensors] = {}
        for batch in planned:
            samples = []
            for row, repeat in batch.tolist():
                if row not in waiting:
                    waiting[row] = next(loaded)
                samples.append({n: drawn[repeat % len(drawn)] for n, drawn in waiting[row].items()})
                uses_left[row] -= 1
                if not uses_left[row]:
                    del waiting[row]
            yield batch[:, 0], samples

    def _batch(self, drawn: Drawn) -> TrainingBatch:
        rows, samples = drawn
        views = {name: self._stack([s[name] for s in samples]) for name in samples[0]}
        target = self._stack(list(self.targets[rows]))
        return TrainingBatch(views=views, target=target, ids=self.ids[rows])

    def _stack(self, tensors: list[Tensor]) -> Tensor:
        if len({tensor.shape for tensor in tensors}) > 1:
            # Sequences differ in length: a video's features, or an image's patches.
            tensors = list(pad_sequence([t[0] for t in tensors], batch_first=True).unsqueeze(1))
        shape, dtype = (len(tensors), *tensors[0].shape), tensors[0].dtype
        batch = torch.empty(shape, dtype=dtype, pin_memory=self.source.on_gpu)
        return torch.stack(tensors, out=batch)

    def _batches_from_here(self) -> Iterator[TrainingBatch]:
        # A generator: the position is read at the first batch, when a resumed one is restored.
        assert self.trainer is not None
        done = self.trainer.fit_loop.epoch_loop.batch_progress.current.completed
        epochs = max(self.trainer.max_epochs or 0, self.trainer.current_epoch + 1)
        yield from self.batches(self.trainer.current_epoch, epochs, done)

    def _validation_rows(self, rows: list[int]) -> Iterator[tuple[int, Tensors]]:
        stimuli = [self.val_stimuli[row] for row in rows]
        yield from zip(rows, self.source.evaluations(stimuli, keep=True), strict=True)


@dataclass(frozen=True)
class _Sized:
    start: Callable[[], Iterator]
    length: int

    def __iter__(self) -> Iterator:
        return self.start()

    def __len__(self) -> int:
        return self.length
