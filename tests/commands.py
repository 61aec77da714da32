"""Run the commands as a user does: in this process for speed, or in a new one where it matters."""

import subprocess
import sys
from pathlib import Path
from unittest import mock

import pandas as pd

from gsiqa import registry
from gsiqa.cli import entry

ROOT = Path(__file__).parent.parent
PLUGIN = ROOT / "examples" / "plugin"

EXACT = ["trainer.accelerator=cpu", "trainer.precision=32"]
"""So that tolerances hold on every machine."""

# Each model's quick recipe, made smaller still and started from random weights.
TINY = {
    "maniqa": ["sampler.size=64", "network.blocks=[0]", "network.width=16", "sampler.eval_crops=2"],
    "hyperiqa": ["sampler.size=64", "sampler.eval_crops=2", "sampler.train_crops=2"],
    "dbcnn": ["sampler.size=32", "network.convolutions=2", "sampler.eval_crops=whole"],
    **dict.fromkeys(
        ("tres", "stairiqa"),
        (
            *("sampler.size=32", "sampler.eval_crops=2", "sampler.train_crops=2"),
            "network.depths=[1,1,1,1]",
        ),
    ),
    "musiq": ["sampler.long_sides=[16,32]", "sampler.train_patches=4", "network.depths=[1,1,1,1]"],
    "liqe": ["sampler.size=32", "network.image_blocks=1", "sampler.eval_crops=2"],
    **dict.fromkeys(
        ("fastvqa", "fastvqa_m", "fastervqa"), ("sampler.grid=2", "network.depths=[2,1]")
    ),
    **dict.fromkeys(
        ("dover", "dover_mobile"),
        (
            *("sampler.grid=2", "sampler.resized_size=32", "trainer.max_epochs=2"),
            *("network.technical_depths=[2]", "network.aesthetic_depths=[2]"),
        ),
    ),
    "simplevqa": ["sampler.size=64", "sampler.short_side=72", "sampler.motion_size=32"],
    "vsfa": [],
    "splatqa": [],
    "splatqa_video": ["sampler.clips=2"],
}


def tiny(model):
    shared = ["recipe=quick", "model.pretrained=false", "data.min_samples=0", "data.batch_size=4"]
    return [f"model={model}", *shared, *EXACT, "trainer.max_epochs=1", *TINY[model]]


def on_table(labels, output):
    return ["data=table", f"data.labels={labels}", f"output_dir={output}"]


def _call(command, arguments):
    with mock.patch.object(sys, "argv", ["gsiqa", *map(str, arguments)]):
        command()


def train(*arguments):
    _call(entry.train, arguments)


def evaluate(*arguments):
    _call(entry.evaluate, arguments)


def start(script, *arguments, **options):
    command = [sys.executable, str(ROOT / script), *map(str, arguments)]
    return subprocess.Popen(
        command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )


def run(script, *arguments, status=0, **options):
    process = start(script, *arguments, **options)
    try:
        output, _ = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


def forget_plugin(name):
    """As in a new process."""
    sys.modules.pop(name, None)
    registry.networks.registered.pop(name, None)


def predictions(folder):
    return pd.read_csv(folder / "predictions.csv")
