"""The checked parts of one training run, and the steps that use them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import ProgressBar
from pytorch_lightning.loggers import Logger

from gsiqa import registry
from gsiqa.datasets.splits import in_subset
from gsiqa.errors import GsiqaError
from gsiqa.manifest import Manifest
from gsiqa.media.base import Preparation
from gsiqa.models import checkpoint
from gsiqa.models.checkpoint import Checkpoint
from gsiqa.models.features import Extractor
from gsiqa.models.score_map import ScoreMap, fitted_maps
from gsiqa.models.views import ViewSource
from gsiqa.registry import checked_arguments
from gsiqa.runs import data, loggers, model, results
from gsiqa.runs.config import Config, given, instantiated
from gsiqa.runs.machine import Machine
from gsiqa.runs.resume import BEST, LAST
from gsiqa.runs.run_folder import refuse_if_used
from gsiqa.runs.stored_config import without_machine
from gsiqa.runtime import distributed
from gsiqa.runtime.workers import start_fork_server
from gsiqa.scoring.scorers.learned import LearnedScorer
from gsiqa.training.callbacks import StepBar, early_stopping, weight_averaging
from gsiqa.training.datamodule import QualityData
from gsiqa.training.history import History
from gsiqa.training.module import QualityModule
from gsiqa.training.optim import Optim
from gsiqa.training.plan import Plan
from gsiqa.training.saving import AtomicCheckpointIO, BestAndLast


class Experiment:
    def __init__(self, config: Config, callbacks: Sequence[Callback] = ()) -> None:
        self.config, self.machine = config, Machine(config["trainer"])
        self.device, processes = self.machine.connect(config)
        self.machine.trainer()  # names a wrong option before any work is done
        loggers.check_logger(config["logger"])
        named = given(config["callbacks"]).items()
        self.callbacks = [instantiated(v, f"callbacks.{k}", Callback) for k, v in named]
        self.callbacks += callbacks
        if not config["resume"]:
            distributed.on_first_rank(lambda: refuse_if_used(config["output_dir"]))
        self.sampler = registry.samplers.build(config["sampler"])
        self.loss = registry.losses.build(config["loss"])
        self.optim = Optim(**checked_arguments(Optim, given(config["optim"]), "optim"))
        self.split = data.build_split(config["split"])
        spec, self.loading = data.divide(config["data"])
        self.workers = self.loading.worker_count(self.device, processes)
        if self.workers:
            start_fork_server()
        self.opener = self.loading.opener(Preparation())
        self.manifest, self.partitions = self._rows(spec)
        self.config = config = model.fitted_to(config, self.manifest)
        self.sampler = registry.samplers.build(config["sampler"])
        self.last = self._resumed_from()
        if self.last:
            self.card = self.last.card.with_training(config=without_machine(config))
        else:
            how = self.opener.preparation, self.machine.precision
            self.card = model.training_card(config, self.manifest, self.partitions, *how)
        self.plan = Plan.fitting(
            len(self.part("train")),
            self.loading.batch_size,
            self.loading.repeats,
            self.loading.min_samples,
            distributed.world_size(),
            config["seed"],
        )
        labels = self.part("train").labels()
        scale = model.model_options(config).labels
        self.targets = np.stack(
            [ScoreMap.for_labels(v, scale).targets(v) for v in labels.values()], axis=1
        )

    def part(self, *names: str) -> Manifest:
        return self.manifest.where(self.partitions.isin(names))

    def start_notes(self) -> list[str]:
        notes = []
        if (batch := self.plan.batch_size * self.plan.ranks) != self.loading.batch_size:
            notes.append(f"Batches hold {batch} samples, to fit the number of rows and ranks.")
        if not model.model_options(self.config).pretrained:
            notes.append("Starting from random weights (model.pretrained=false).")
        if self.card.recipe == "paper" and self.device.type == "cpu":
            notes.append("A paper recipe can take days on a CPU. recipe=quick takes minutes.")
        if self.sampler.uses_reference:
            notes.append("Using the table's references; sampler.reference=false does without.")
        if self.last and self.last.card.training:
            notes.append(f"Resuming after {len(self.last.card.training.history)} whole epoch(s).")
        return notes

    def module(self) -> QualityModule:
        network = self.last.network().train() if self.last else model.starting_network(self.config)
        card, labels, seed = self.card, self.part("val").labels(), self.config["seed"]
        return QualityModule(network, self.sampler, self.loss, self.optim, card, labels, seed)

    def datamodule(self, module: QualityModule) -> QualityData:
        extractor = Extractor.of(module.network, self.sampler, self.machine.precision)
        source = ViewSource(
            self.sampler, self.opener, extractor, self.workers, self.device.type == "cuda"
        )
        return QualityData(self.part("train"), self.part("val"), self.targets, source, self.plan)

    def fit(self, module: QualityModule, folder: Path, logs: list[Logger]) -> None:
        callbacks = [History(), *self.callbacks]
        if self.optim.averaging:
            callbacks.append(weight_averaging(self.optim.averaging, self.device))
        if self.optim.patience:
            callbacks.append(early_stopping(self.optim.patience))
        if self.machine.shows_steps and not any(isinstance(c, ProgressBar) for c in callbacks):
            callbacks.append(StepBar())
        callbacks.append(
            BestAndLast(folder / BEST, folder / LAST, 60 * self.config["save_minutes"])
        )
        trainer = self.machine.trainer(
            find_unused_parameters=self.optim.head_only_epochs > 0,
            logger=logs,
            callbacks=callbacks,
            enable_progress_bar=any(isinstance(each, ProgressBar) for each in callbacks),
            plugins=[AtomicCheckpointIO()],
            default_root_dir=folder,
        )
        try:
            trainer.fit(
                module,
                self.datamodule(module),
                ckpt_path=self.last.path if self.last else None,
                weights_only=True,
            )
        except torch.OutOfMemoryError as error:
            raise GsiqaError(f"{self.device} ran out of memory. Lower data.batch_size.") from error
        if not module.history:
            raise GsiqaError("The trainer's limits allow no step, so nothing was trained.")

    def finish_best(self, folder: Path, module: QualityModule) -> LearnedScorer:
        """Complete the best checkpoint's card, and load it as `eval.py` will."""
        best = checkpoint.read(folder / BEST)
        scorer = LearnedScorer(best, self.device, self.machine.precision, self.opener, self.workers)
        scorer.card = best.card.with_training(history=module.history)
        if not self.loss.fixes_scale:
            self._fit_scale(scorer)
        content = checkpoint.contents(scorer.card, scorer.network)
        distributed.on_first_rank(lambda: checkpoint.save(folder / BEST, content))
        return scorer

    def _fit_scale(self, scorer: LearnedScorer) -> None:
        """Put the raw outputs on the labels' scale, by the rows that training has seen."""
        rows, raw = self.part("train", "val"), dict.fromkeys(scorer.card.maps, ScoreMap())
        scorer.card = scorer.card.model_copy(update={"maps": raw})
        scores = pd.DataFrame(results.score_rows(scorer, rows, "Fitting the scale"))
        maps = fitted_maps({name: scores[name].to_numpy() for name in raw}, rows.labels())
        scorer.card = scorer.card.model_copy(update={"maps": maps})

    def _rows(self, spec: Config) -> tuple[Manifest, pd.Series]:
        if self.split.name == "none":
            raise GsiqaError("split=none leaves nothing to train on. It is for eval.py.")
        manifest = data.load_manifest(spec, self.sampler.kind)
        if manifest.kind != self.sampler.kind:
            raise GsiqaError(
                f"model={self.config['model']['name']} trains on {self.sampler.kind}s, and "
                f"{manifest.source} lists {manifest.kind}s. `gsiqa list` shows each model's kind."
            )
        partitions = self.split.partitions(manifest)
        if not (partitions == "test").any():
            raise GsiqaError(f"The split leaves {manifest.source} with no test rows.")
        used = in_subset(manifest, self.loading.subset) | (partitions == "test")
        return manifest.where(used), partitions[used].reset_index(drop=True)

    def _resumed_from(self) -> Checkpoint | None:
        if not self.config["resume"]:
            return None
        path = Path(self.config["output_dir"], LAST)
        last = checkpoint.read(path) if path.exists() else None
        digest = model.data_digest(self.manifest, self.partitions)
        if last and last.card.training and last.card.training.data_digest != digest:
            raise GsiqaError(
                f"The rows or scores of {self.manifest.source} have changed since {path} was "
                f"saved, so the run cannot go on. model.init={path} starts a new one from it."
            )
        return last
