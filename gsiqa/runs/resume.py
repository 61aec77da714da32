"""`resume=`: the interrupted run's own configuration, with the few changes that are allowed."""

import copy
from dataclasses import replace
from pathlib import Path

from gsiqa.models import checkpoint
from gsiqa.runs import run_folder
from gsiqa.runs.request import Request
from gsiqa.errors import GsiqaError
from gsiqa.training.recorder import LAST

MAY_CHANGE = ("trainer", "logger", "save_minutes")
MAY_CHANGE_IN_DATA = ("workers", "cache_gb", "reader", "root", "labels")
HARDWARE = ("accelerator", "devices", "num_nodes", "strategy")


def resumed(request: Request) -> Request:
    named = Path(request.config["resume"]).expanduser()
    last = named / LAST if named.is_dir() else named
    if last.name != LAST:
        raise GsiqaError(
            f"resume={named}: only a run's {LAST} holds the optimiser's state. "
            f"model.init={named} starts a new run from its weights."
        )
    if last.exists():
        saved = checkpoint.read(last)
        if not (saved.resumable and saved.card.training):
            raise GsiqaError(f"{last} holds no training state. Use it with model.init={last}.")
        config = copy.deepcopy(saved.card.training.config)
    elif (last.parent / run_folder.CONFIG).exists() and not run_folder.finished(last.parent):
        # Stopped before its first save: starting again gives the same run.
        config = run_folder.read_config(last.parent)
    else:
        raise GsiqaError(f"There is nothing to resume: {last} does not exist.")

    for key in request.overridden:
        group, _, name = key.partition(".")
        if key == "trainer":
            config["trainer"] |= {name: request.config["trainer"][name] for name in HARDWARE}
        elif group in MAY_CHANGE or (group == "data" and name in MAY_CHANGE_IN_DATA):
            if name:
                config[group][name] = request.config[group][name]
            else:
                config[group] = request.config[group]
        elif key != "resume":
            allowed = [*MAY_CHANGE, *(f"data.{name}" for name in MAY_CHANGE_IN_DATA)]
            raise GsiqaError(
                f"A resumed run keeps its own settings, so leave out {key}. "
                f"Only these may change: {', '.join(allowed)}."
            )
    return replace(request, config=config | {"resume": str(last), "output_dir": str(last.parent)})
