"""Paper recipes with random weights, end to end from files."""

import math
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
from benchmarks.timing import Span, limit_flops
from gsiqa import registry
from gsiqa.models import checkpoint
from gsiqa.runs.config import compose_recipe
from gsiqa.runs.experiment import Experiment
from gsiqa.runtime.hardware import Precision, default_device
from gsiqa.runtime.process import borrowed_torch, quieten_libraries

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
GPU_STEPS = {"image": 100, "video": 8}
"""In an epoch. A CPU takes one."""
GPU_FILES = {"image": 400, "video": 32}
"""The most that are scored."""
EPOCHS = 3


@contextmanager
def _experiment(name: str, precision: Precision) -> Iterator[tuple[Experiment, Path]]:
    quieten_libraries()
    recipe, on_cpu = compose_recipe(name), default_device().type == "cpu"
    batch = CPU_BATCH.get(name, 2) if on_cpu else recipe["data"]["batch_size"]
    repeats = (CPU_REPEATS if on_cpu else {}).get(name, recipe["data"]["repeats"])
    kind = registry.samplers.get(recipe["sampler"]["name"]).kind
    rows = max(2, batch * (1 if on_cpu else GPU_STEPS[kind]) // repeats)
    with tempfile.TemporaryDirectory() as folder:
        labels = media.write_table(Path(folder), kind, rows)
        # Start from an empty cache, so that decoding is part of the time.
        os.environ["GSIQA_CACHE"] = folder
        overrides = [
            *("data=table", f"data.labels={labels}", "split=given", f"data.batch_size={batch}"),
            *("model.pretrained=false", "optim.head_only_epochs=0", "trainer.limit_val_batches=0"),
            *(f"trainer.precision={precision}", f"trainer.max_epochs={EPOCHS}"),
            f"data.repeats={repeats}",
        ]
        yield Experiment(compose_recipe(name, overrides)), Path(folder)


class _Epochs(Callback):
    """Whole epochs, loading included. Nothing waits for the device within one."""

    def __init__(self) -> None:
        self.spans = list[Span]()

    def on_train_epoch_start(self, *_: Any) -> None:
        self.spans.append(Span())

    def on_train_epoch_end(self, *_: Any) -> None:
        self.spans[-1].stop()


def measure(name: str, precision: Precision) -> list[dict[str, object]]:
    with _experiment(name, precision) as (experiment, folder):
        module, epochs = experiment.module(), _Epochs()
        checkpoint.save(folder / "a.ckpt", checkpoint.contents(module.card, module.network))
        scorer = gsiqa.load(folder / "a.ckpt", precision=precision)
        files = experiment.part("train").stimuli()
        files = files[
            : 1 if experiment.device.type == "cpu" else GPU_FILES[experiment.sampler.kind]
        ]
        list(scorer.score(files[:8]))
        span = Span()
        list(scorer.score(files))
        sample, file = GMAC.get(name, (math.nan, math.nan))
        rows = [_row(name, "score a file", [span.stop()], len(files), file, precision)]
        del scorer

        with borrowed_torch():
            trainer = experiment.machine.trainer(callbacks=[epochs], enable_checkpointing=False)
            trainer.fit(module, experiment.datamodule(module))
        samples = experiment.plan.batches * experiment.plan.batch_size
        for task, spans in (("first epoch", epochs.spans[:1]), ("later", epochs.spans[1:])):
            title = f"train a sample, {task}"
            rows.append(_row(name, title, spans, samples * len(spans), 3 * sample, precision))
    return rows


def _row(
    name: str, task: str, spans: list[Span], count: int, gmac: float, precision: Precision
) -> dict[str, object]:
    """The peak is the highest so far, so scoring comes first."""
    device, seconds = default_device(), sum(span.seconds for span in spans)
    on_gpu = device.type == "cuda"
    peak = torch.cuda.max_memory_allocated() if on_gpu else 1024 * resource.getrusage(0).ru_maxrss
    limit = limit_flops(device, precision)
    return {
        "model": name,
        "task": task,
        "ms": 1000 * seconds / count,
        "GPU busy": sum(span.busy * span.seconds for span in spans) / seconds,
        "share of limit": 2e9 * gmac * count / seconds / limit,
        "limit, GFLOP/s": round(limit / 1e9),
        "peak GB": peak / 1e9,
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
    }
