"""A run's history: the losses of its steps, and a record of each epoch."""

import math
from typing import Any, cast

import numpy as np
import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from gsiqa.errors import GsiqaError
from gsiqa.runtime import distributed
from gsiqa.runtime.progress import say
from gsiqa.training.module import QualityModule


class History(Callback):
    """Reads the losses in bulk, so that no step waits on the device, and stops at a bad one.

    Lightning's own mean over an epoch would start again when a run resumes within one.
    """

    def __init__(self) -> None:
        self._pending: list[tuple[Tensor, str, np.ndarray]] = []
        self._total, self._count = 0.0, 0

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        loss = outputs["loss"].detach() * trainer.accumulate_grad_batches
        place = f"epoch {trainer.current_epoch + 1}, batch {batch_idx + 1}"
        self._pending.append((loss, place, batch["ids"]))
        if len(self._pending) >= trainer.log_every_n_steps:  # type: ignore[attr-defined]
            self._read_losses()

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._read_losses()
        if not self._count:
            return  # Under max_steps, Lightning ends the saved epoch once more when it resumes.
        mean, self._total, self._count = self._total / self._count, 0.0, 0
        record = cast(QualityModule, pl_module).close_epoch(mean)
        values = record.model_dump(exclude_none=True, exclude={"epoch"})
        say("  ".join([f"epoch {record.epoch:>3}", *(f"{k} {v:.4f}" for k, v in values.items())]))

    def state_dict(self) -> dict[str, Any]:
        # Lightning asks before every save, so no checkpoint holds a step with a bad loss.
        self._read_losses()
        return {"total": self._total, "count": self._count}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._total, self._count = state_dict["total"], state_dict["count"]

    def _read_losses(self) -> None:
        pending, self._pending = self._pending, []
        values = torch.stack([loss for loss, _, _ in pending]).tolist() if pending else []
        for value, (_, place, ids) in zip(values, pending, strict=True):
            if not math.isfinite(value):
                # The loss is over the global batch, so every rank stops here together.
                names = dict.fromkeys(np.concatenate(distributed.gather(ids)))
                raise GsiqaError(
                    f"The loss is {value} at {place}. No checkpoint holds that step. Try a lower "
                    f"optim.lr, or trainer.precision=32-true. The batch: {', '.join(names)}."
                )
            self._total, self._count = self._total + value, self._count + 1
