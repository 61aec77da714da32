"""Write `best.ckpt` and `last.ckpt`, and stop at a signal once the state is saved."""

import signal
import time
from pathlib import Path
from typing import Any, cast

from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint, EarlyStopping
from pytorch_lightning.plugins.io import TorchCheckpointIO

from gsiqa.models import checkpoint
from gsiqa.models.card import best_epoch
from gsiqa.runtime import distributed
from gsiqa.runtime.progress import say
from gsiqa.runtime.stop_signals import Stopped, StopSignals
from gsiqa.training.migration import upgraded
from gsiqa.training.module import QualityModule

SCORING_ONLY = "without the optimiser's state"


class AtomicCheckpointIO(TorchCheckpointIO):
    """Whichever callback saves it, a checkpoint is whole or absent, and enough to score with."""

    def save_checkpoint(
        self, content: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        # By now weight averaging has put its weights in the state.
        state = content["state_dict"].items()
        weights = {k.removeprefix("network."): v for k, v in state if k.startswith("network.")}
        rest = {checkpoint.CARD: content[checkpoint.CARD]} if storage_options else content
        checkpoint.save(Path(path), rest | {checkpoint.WEIGHTS: weights})

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return upgraded(super().load_checkpoint(path, weights_only=True))


class BestAndLast(Checkpoint):
    """Saves only where Lightning resumes exactly, which ModelCheckpoint's timer does not.

    As a `Checkpoint` it runs last, so that the other callbacks' saved state is up to date.
    """

    def __init__(self, best: Path, last: Path, save_seconds: float) -> None:
        self.best, self.last, self.save_seconds = best, last, save_seconds
        self._signals, self._saved_at, self._epochs = StopSignals(), time.monotonic(), 0

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._signals.listen()
        self._epochs = len(cast(QualityModule, pl_module).history)
        # Lightning restores that a run stopped early, and would then go on all the same.
        stoppers = cast(list[EarlyStopping], trainer.early_stopping_callbacks)
        trainer.should_stop |= any(each.stopping_reason.value for each in stoppers)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._signals.restore()

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self._signals.restore()

    def on_train_batch_start(
        self, trainer: Trainer, pl_module: LightningModule, batch: Any, batch_idx: int
    ) -> None:
        # Lightning resumes exactly from between optimiser steps, but not beside an epoch's ends.
        inside = 0 < batch_idx < trainer.num_training_batches - 1
        if inside and batch_idx % trainer.accumulate_grad_batches == 0:
            overdue = time.monotonic() - self._saved_at > self.save_seconds
            if any(distributed.anyone([overdue, self._signals.received is not None])):
                self._save_last(trainer)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        history = cast(QualityModule, pl_module).history
        if len(history) > self._epochs:
            self._epochs = len(history)
            if best_epoch(history) is history[-1]:
                trainer.save_checkpoint(self.best, False, storage_options=SCORING_ONLY)
            self._save_last(trainer)

    def _save_last(self, trainer: Trainer) -> None:
        trainer.save_checkpoint(self.last, weights_only=False)
        for logger in trainer.loggers:
            logger.save()
        self._saved_at = time.monotonic()
        if any(distributed.anyone([self._signals.received is not None])):
            say(f"Stopped and saved. Go on with: resume={self.last}")
            raise Stopped(128 + (self._signals.received or signal.SIGTERM))
