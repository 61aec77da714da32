"""Lightning's own callbacks, set up for a recipe."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import EarlyStopping, TQDMProgressBar, WeightAveraging
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn


def early_stopping(patience: int) -> EarlyStopping:
    # An SRCC is undefined while all scores are equal, which is no reason to stop at once.
    return EarlyStopping(
        "val_srcc", mode="max", patience=patience, check_finite=False, strict=False
    )


def weight_averaging(decay: float, device: torch.device) -> WeightAveraging:
    return WeightAveraging(device, use_buffers=False, multi_avg_fn=partial(_average, decay))


def _average(decay: float, mean: Sequence[Tensor], now: Sequence[Tensor], count: Tensor) -> None:
    """The decay grows with the step. A constant 0.999 would leave 1,000 steps 37% untrained."""
    step = int(count) + 1
    get_ema_multi_avg_fn(min(decay, step / (step + 9)))(mean, now, count)


class StepBar(TQDMProgressBar):
    """Lightning's bar, without the wait for an epoch's first batch in its estimate."""

    def on_train_batch_start(
        self, trainer: Trainer, pl_module: LightningModule, batch: Any, batch_idx: int
    ) -> None:
        if not (bar := self.train_progress_bar).disable and not bar.n:
            bar.reset(self.total_train_batches)
            bar.initial = batch_idx
            bar.set_description(f"Epoch {trainer.current_epoch + 1}")

    def get_metrics(self, trainer: Trainer, pl_module: LightningModule) -> dict[str, Any]:
        return dict(trainer.progress_bar_metrics)
