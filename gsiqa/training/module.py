"""The one LightningModule that trains every network."""

import math
from typing import Any, cast

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from gsiqa.analysis.stats import correlation
from gsiqa.backbones.base import backbones_of
from gsiqa.backbones.folding import for_scoring
from gsiqa.errors import GsiqaError
from gsiqa.models import checkpoint, inference
from gsiqa.models.card import Card, Epoch
from gsiqa.models.samplers.base import Sampler
from gsiqa.models.score_map import fitted_maps
from gsiqa.models.views import Tensors
from gsiqa.runtime import distributed
from gsiqa.runtime.hardware import Precision
from gsiqa.runtime.seeds import seed_for
from gsiqa.training.datamodule import TrainingBatch
from gsiqa.training.losses import Loss, total_loss
from gsiqa.training.optim import Optim

FIRST_PHASE, STATE_VERSION = "gsiqa_first_phase", "gsiqa_state_version"


class QualityModule(LightningModule):
    """Logs `loss` and `lr` at steps, and `train_loss`, `val_srcc` and `val_plcc` at epochs."""

    def __init__(
        self,
        network: nn.Module,
        sampler: Sampler,
        loss: Loss,
        optim: Optim,
        card: Card,
        val_labels: dict[str, np.ndarray],
        seed: int,
    ) -> None:
        super().__init__()
        self.network, self.sampler, self.loss, self.optim = network, sampler, loss, optim
        self.card, self.val_labels, self.seed = card, val_labels, seed
        self._first_phase = optim.first_phase_epochs > 0
        self._validated: list[nn.Module] = []
        """The scoring copy, in a list so that it is no submodule, and is never saved."""
        self._unscored: list[tuple[int, Tensors]] = []
        self._val_scores: dict[int, dict[str, float]] = {}
        self._val_metrics: dict[str, float | None] = {}
        self._backbones = [
            part
            for part in backbones_of(network)
            if any(w.requires_grad for w in part.parameters())
        ]

    @property
    def history(self) -> list[Epoch]:
        return self.card.training.history if self.card.training else []

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.trainer.num_training_batches / self.trainer.accumulate_grad_batches)

    def configure_optimizers(self) -> Any:
        total_steps = self.trainer.estimated_stepping_batches  # also counts the batches
        # Under mixed precision, Lightning refuses to clip a fused optimiser's gradients.
        fused = not self.trainer.gradient_clip_val
        optim = self.optim.first_phase() if self._first_phase else self.optim
        steps = total_steps - self.optim.first_phase_epochs * self.steps_per_epoch
        optimizer, schedule = optim.build(self.network, self.steps_per_epoch, steps, fused)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_train_batch_start(self, batch: TrainingBatch, batch_idx: int) -> None:
        # Dropout then depends on the step alone, and a resumed run needs no saved generator.
        seed = seed_for("step", self.seed, self.current_epoch, batch_idx, distributed.rank())
        torch.manual_seed(seed)
        if self.optim.head_only_epochs:
            self._train_backbones(self.current_epoch >= self.optim.head_only_epochs)
        if self._first_phase and self.current_epoch >= self.optim.first_phase_epochs:
            self._first_phase = False
            self.trainer.strategy.setup_optimizers(self.trainer)

    def training_step(self, batch: TrainingBatch, batch_idx: int) -> Tensor:
        size = len(batch["target"])
        views = {name: view.flatten(0, 1) for name, view in batch["views"].items()}
        output = inference.forward(self.network, self.sampler, views)

        def joined(scores: Tensor) -> Tensor:
            return distributed.global_batch(scores.float().view(size, -1).mean(1))

        with torch.autocast(self.device.type, enabled=False):
            targets = torch.stack([joined(each) for each in batch["target"].unbind(1)], 1)
            loss = total_loss(self.loss, output.mapped(joined), targets)
        self.log("loss", loss, batch_size=size)
        if (self.global_step + 1) % self.trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            self.log("lr", self.trainer.optimizers[0].param_groups[0]["lr"], batch_size=size)
        return loss

    def on_validation_epoch_start(self) -> None:
        self._validated = [for_scoring(self.network, cast(Precision, self.trainer.precision))]

    def validation_step(self, batch: tuple[int, Tensors], batch_idx: int) -> None:
        self._unscored.append(batch)
        # Rows wait to share a pass, but not past the last step: averaged weights then leave.
        trainer = self.trainer
        steps = (
            trainer.num_sanity_val_batches if trainer.sanity_checking else trainer.num_val_batches
        )
        if batch_idx + 1 == steps[0] or len(self._unscored) >= inference.most_stimuli(self.device):
            rows, views = zip(*self._unscored, strict=True)
            precision = cast(Precision, trainer.precision)
            found = inference.each_raw_scores(self._validated[0], self.sampler, views, precision)
            self._val_scores.update(zip(rows, found, strict=True))
            self._unscored = []

    def on_validation_epoch_end(self) -> None:
        mine, self._val_scores, self._validated = self._val_scores, {}, []
        scored = {row: raw for share in distributed.gather(mine) for row, raw in share.items()}
        rows = sorted(scored)
        if self.trainer.sanity_checking or not rows:
            return
        labels = {name: values[rows] for name, values in self.val_labels.items()}
        raw = {name: np.array([scored[row][name] for row in rows]) for name in scored[rows[0]]}
        found = {"val_srcc": correlation.srcc, "val_plcc": correlation.plcc}
        values = {name: measure(raw["score"], labels["score"]) for name, measure in found.items()}
        self.log_dict(values)
        self._val_metrics = {name: v if math.isfinite(v) else None for name, v in values.items()}
        if not self.loss.fixes_scale and np.isfinite(raw["score"]).all():
            self.card = self.card.model_copy(update={"maps": fitted_maps(raw, labels)})

    def close_epoch(self, train_loss: float) -> Epoch:
        """Add the epoch that just ended to the card, as the one that the weights are from."""
        record = Epoch(epoch=len(self.history) + 1, train_loss=train_loss, **self._val_metrics)
        self._val_metrics = {}
        self.log("train_loss", train_loss)
        self.card = self.card.with_training(history=[*self.history, record], chosen=record)
        return record

    def on_save_checkpoint(self, content: dict[str, Any]) -> None:
        # A finite loss can still have a gradient that is not.
        sums = [weight.detach().sum() for weight in self.network.parameters()]
        if not torch.stack(sums).isfinite().all():
            raise GsiqaError(
                f"The weights are not finite after step {self.global_step}. No checkpoint holds "
                "that step. Try a lower optim.lr, or trainer.precision=32-true."
            )
        content[checkpoint.CARD] = self.card.model_dump_json()
        content |= {FIRST_PHASE: self._first_phase, STATE_VERSION: 2}

    def on_load_checkpoint(self, content: dict[str, Any]) -> None:
        # Says which optimiser the saved state is of, before that is built.
        self._first_phase = content.get(FIRST_PHASE, False)

    def _train_backbones(self, train: bool) -> None:
        for backbone in self._backbones:
            if backbone.training != train:
                backbone.requires_grad_(train).train(train)
