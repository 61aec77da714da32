"""Paper recipes with random weights, end to end from files."""

import os
import resource
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback

import gsiqa
from benchmarks import media
from benchmarks.timing import best_of, limit_flops, now
from gsiqa import registry
from gsiqa.media.stimulus import Stimulus
from gsiqa.models import checkpoint
from gsiqa.runs.config import compose_recipe
from gsiqa.runs.experiment import Experiment
from gsiqa.runtime.hardware import Precision, default_device
from gsiqa.runtime.process import quieten_libraries

GMAC = {
    "hyperiqa": (4.3, 25 * 4.3),
    "maniqa": (138.4, 20 * 138.4),
    "fastvqa": (87.8, 4 * 87.8),
    "dover": (160.5, 3 * 87.8 + 72.7),
}
"""Billions of multiply-accumulates in the forward pass of one training sample, and of one file."""
CPU_BATCH = {"hyperiqa": 25, "tres": 8, "stairiqa": 8, "liqe": 8}
"""Two for the others, whose paper batches take minutes a step on a CPU."""
CPU_REPEATS = {"tres": 4}
EPOCHS = 3


@contextmanager
def _experiment(name: str, precision: Precision) -> Iterator[tuple[Experiment, Path]]:
    quieten_libraries()
    recipe, on_cpu = compose_recipe(name), default_device().type == "cpu"
    batch = CPU_BATCH.get(name, 2) if on_cpu else recipe["data"]["batch_size"]
    repeats = (CPU_REPEATS if on_cpu else {}).get(name, recipe["data"]["repeats"])
    rows = max(2, batch * (1 if on_cpu else 12) // repeats)
    with tempfile.TemporaryDirectory() as folder:
        labels = media.write_table(
            Path(folder), registry.samplers.get(recipe["sampler"]["name"]).kind, rows
        )
        # Start from an empty cache, so that decoding is part of the time.
        os.environ["GSIQA_CACHE"] = folder
        overrides = [
            *("data=table", f"data.labels={labels}", "split=given", f"data.batch_size={batch}"),
            *("model.pretrained=false", "optim.head_only_epochs=0", "trainer.limit_val_batches=0"),
            *(f"trainer.precision={precision}", f"trainer.max_epochs={EPOCHS}"),
            f"data.repeats={repeats}",
        ]
        yield Experiment(compose_recipe(name, overrides)), Path(folder)


class _Clock(Callback):
    """Times loading and steps apart. The first step warms up, and counts as the others' mean."""

    def __init__(self) -> None:
        self.loading, self.steps = 0.0, list[float]()

    def on_train_start(self, *_: Any) -> None:
        self.mark = now()

    def on_train_batch_start(self, *_: Any, **__: Any) -> None:
        self.loading, self.mark = self.loading + now() - self.mark, now()

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self.steps.append(now() - self.mark)
        self.mark = now()


def train(name: str, precision: Precision) -> dict[str, object]:
    with _experiment(name, precision) as (experiment, _):
        module, clock = experiment.module(), _Clock()
        experiment.machine.trainer(callbacks=[clock], enable_checkpointing=False).fit(
            module, experiment.datamodule(module)
        )
    step, loading = sum(clock.steps[1:]) / len(clock.steps[1:]), clock.loading / len(clock.steps)
    seconds = (step + loading) / experiment.plan.batch_size
    work = 3 * GMAC[name][0] if name in GMAC else None
    return _row(name, "train, a sample", seconds, work, precision) | {
        "loading": loading / (step + loading)
    }


def score(name: str, precision: Precision) -> dict[str, object]:
    with _experiment(name, precision) as (experiment, folder):
        module = experiment.module()
        checkpoint.save(folder / "a.ckpt", checkpoint.contents(module.card, module.network))
        del module
        scorer = gsiqa.load(folder / "a.ckpt", precision=precision, workers=experiment.workers)
        files = [Stimulus(Path(experiment.manifest.rows["path"][0]))]
        files *= 1 if experiment.device.type == "cpu" else 200
        seconds = best_of(2, lambda: list(scorer.score(files))) / len(files)
    return _row(name, "score, a file", seconds, GMAC[name][1] if name in GMAC else None, precision)


def _row(
    name: str, task: str, seconds: float, gmac: float | None, precision: Precision
) -> dict[str, object]:
    device = default_device()
    on_gpu = device.type == "cuda"
    peak = torch.cuda.max_memory_allocated() if on_gpu else 1024 * resource.getrusage(0).ru_maxrss
    limit = limit_flops(device, precision)
    return {
        "model": name,
        "task": task,
        "seconds": seconds,
        "share of limit": None if gmac is None else 2e9 * gmac / seconds / limit,
        "limit, GFLOP/s": round(limit / 1e9),
        "peak GB": peak / 1e9,
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
    }
