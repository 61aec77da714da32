"""One progress bar for a whole run."""

from typing import Any

from pytorch_lightning import Callback, Trainer

from gsiqa.runtime.progress import progress


class Bar(Callback):
    def on_train_start(self, trainer: Trainer, _: Any) -> None:
        total = max(0, int(trainer.estimated_stepping_batches))
        self._bar = progress(None, "Training", total, initial=trainer.global_step)

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        self._bar.update(trainer.global_step - self._bar.n)

    def on_validation_batch_end(self, trainer: Trainer, *args: Any, **__: Any) -> None:
        if not trainer.sanity_checking:
            rows = trainer.num_val_batches[0]
            self._bar.set_postfix_str(f"validating {args[3] + 1}/{rows}", refresh=False)
            self._bar.update(0)

    def on_train_epoch_end(self, trainer: Trainer, _: Any) -> None:
        self._bar.set_postfix_str("", refresh=False)

    def on_train_end(self, trainer: Trainer, _: Any) -> None:
        self._bar.close()
