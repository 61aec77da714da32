"""Keep a run's record: losses, history, `best.ckpt` and `last.ckpt`."""

import signal
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.plugins.io import TorchCheckpointIO

from gsiqa.errors import GsiqaError
from gsiqa.models import checkpoint
from gsiqa.models.card import Epoch
from gsiqa.runtime import distributed
from gsiqa.runtime.progress import say
from gsiqa.runtime.stop_signals import Stopped, StopSignals
from gsiqa.training.losses_seen import LossesSeen
from gsiqa.training.module import QualityModule

BEST, LAST = "best.ckpt", "last.ckpt"


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The highest validation SRCC. Of equals, or where there is none, the latest."""
    return max(history, key=lambda e: (-2 if e.val_srcc is None else e.val_srcc, e.epoch))


class AtomicCheckpointIO(TorchCheckpointIO):
    def save_checkpoint(
        self, content: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        checkpoint.save(Path(path), content)


class Recorder(Callback):
    def __init__(self, folder: Path, module: QualityModule, save_seconds: float) -> None:
        self.folder, self.module, self.save_seconds = folder, module, save_seconds
        self.losses, self.signals = LossesSeen(), StopSignals()
        self._saved_at = time.monotonic()

    def state_dict(self) -> dict[str, Any]:
        return self.losses.state_dict()

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.losses.load_state_dict(state_dict)

    def on_train_start(self, trainer: Trainer, _: Any) -> None:
        self.signals.listen()

    def on_train_end(self, trainer: Trainer, _: Any) -> None:
        self.signals.restore()

    def on_exception(self, trainer: Trainer, _: Any, exception: BaseException) -> None:
        self.signals.restore()

    def on_train_batch_start(self, trainer: Trainer, _: Any, batch: Any, batch_idx: int) -> None:
        # Lightning resumes exactly from between optimiser steps, but not beside an epoch's ends.
        inside = 0 < batch_idx < trainer.num_training_batches - 1
        if inside and batch_idx % trainer.accumulate_grad_batches == 0:
            overdue = time.monotonic() - self._saved_at > self.save_seconds
            if any(distributed.anyone([overdue, self.signals.received is not None])):
                self._save_last(trainer)

    def on_train_batch_end(
        self, trainer: Trainer, _: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        loss = outputs["loss"] * trainer.accumulate_grad_batches
        self.losses.add(
            loss, f"epoch {trainer.current_epoch + 1}, batch {batch_idx + 1}", batch["ids"]
        )
        if len(self.losses) >= trainer.log_every_n_steps:  # type: ignore[attr-defined]
            self._log_losses(trainer)

    def on_train_epoch_end(self, trainer: Trainer, _: Any) -> None:
        self._log_losses(trainer)
        if not self.losses.count:
            return  # Under max_steps, Lightning ends the saved epoch once more when it resumes.
        record = self.module.close_epoch(self.losses.end_epoch())
        values = record.model_dump(exclude_none=True)
        self._log(trainer, values)
        shown = "  ".join(
            f"{name} {value:.4f}" for name, value in values.items() if name != "epoch"
        )
        say(f"epoch {record.epoch:>3}  {shown}")
        if best_epoch(self.module.history) is record:
            self._check_weights()
            content = checkpoint.contents(self.module.card, self.module.scoring_network)
            distributed.on_first_rank(lambda: checkpoint.save(self.folder / BEST, content))
        trainer.should_stop |= out_of_patience(self.module.history, self.module.optim.patience)
        self._save_last(trainer)

    def _save_last(self, trainer: Trainer) -> None:
        self._log_losses(trainer)
        self._check_weights()
        trainer.save_checkpoint(self.folder / LAST, weights_only=False)
        self._saved_at = time.monotonic()
        if any(distributed.anyone([self.signals.received is not None])):
            say(f"Stopped and saved. Go on with: resume={self.folder / LAST}")
            raise Stopped(128 + (self.signals.received or signal.SIGTERM))

    def _check_weights(self) -> None:
        """A finite loss can still have a gradient that is not, and that must not be saved."""
        weights = list(self.module.network.parameters())
        if not torch.stack([weight.detach().sum() for weight in weights]).isfinite().all():
            raise GsiqaError(
                f"The weights are not finite after step {self.module.global_step}. No checkpoint "
                "holds that step. Try a lower optim.lr, or trainer.precision=32-true."
            )

    def _log_losses(self, trainer: Trainer) -> None:
        if (mean := self.losses.check()) is not None:
            self._log(trainer, {"loss": mean, "lr": trainer.optimizers[0].param_groups[0]["lr"]})

    def _log(self, trainer: Trainer, values: dict[str, float]) -> None:
        for logger in trainer.loggers:
            logger.log_metrics(values, step=trainer.global_step)
            logger.save()


def out_of_patience(history: Sequence[Epoch], patience: int | None) -> bool:
    if not (patience and history):
        return False
    later = history[best_epoch(history).epoch :]
    return sum(epoch.val_srcc is not None for epoch in later) >= patience
