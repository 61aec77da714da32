"""One trial of a sweep: it records its failure, and goes on where an earlier attempt stopped."""

import gc
import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout
lazy import torch

from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.io.files import write_text
from gsiqa.runs import run_folder
from gsiqa.runs.config import Config
from gsiqa.runs.request import Job, Request
from gsiqa.runtime import distributed
from gsiqa.runtime.progress import say
from gsiqa.runtime.seeds import digest


def run_trial(job: Job, request: Request) -> Path:
    folder = Path(request.config["output_dir"])
    asked, settings = folder / ".trial", _settings(request.config)
    if (folder / run_files.CONFIG).exists():
        # config.yaml cannot tell: it also holds what the label table decided.
        if not asked.exists() or asked.read_text() != settings:
            raise GsiqaError(f"{folder} holds another trial. Choose another output_dir.")
        if run_files.finished(folder):
            say(f"Trial {folder.name} is already finished.")
            return folder
        request = replace(request, config=request.config | {"resume": str(folder)})
    (folder / run_files.FAILURE).unlink(missing_ok=True)
    if distributed.rank() == 0:
        write_text(asked, settings)
    gc.collect()  # the last trial's network
    say(f"\nTrial {folder.name}: {' '.join(request.arguments)}")
    try:
        with _on_least_used_gpu(request, folder.parent) as placed:
            return job(placed)
    except Exception as error:
        if distributed.rank() == 0:
            run_folder.write_failure(folder, " ".join(request.arguments), error)
        say(f"Trial {folder.name} failed: {run_folder.cause_of(error)}")
        raise GsiqaError(
            f"Trial {folder.name} failed, and the others went on. "
            f"`gsiqa summarize {folder.parent}` lists every failure."
        ) from error


def _settings(config: Config) -> str:
    """A hash of all but what says where the trial runs."""
    place = {"resume": None, "output_dir": None, "trainer": config["trainer"] | {"devices": 0}}
    # A section that is not used says nothing, so a sweep goes on across versions that add one.
    used = {key: value for key, value in config.items() if value not in ({}, [])}
    return digest(json.dumps(used | place, sort_keys=True))


@contextmanager
def _on_least_used_gpu(request: Request, sweep: Path) -> Iterator[Request]:
    """Trials that run side by side would otherwise all take the first GPU."""

    trainer, gpus = request.config["trainer"], torch.cuda.device_count()
    if gpus < 2 or trainer["devices"] != 1 or trainer["accelerator"] == "cpu":
        yield request
        return
    with free_slot(sweep) as slot:
        config = request.config | {"trainer": trainer | {"devices": [slot % gpus]}}
        yield replace(request, config=config)


@contextmanager
def free_slot(sweep: Path) -> Iterator[int]:
    """The lowest number that no running trial of this sweep holds."""
    for slot in itertools.count():
        try:
            held = FileLock(sweep / f".slot{slot}.lock").acquire(timeout=0)
        except Timeout:
            continue
        with held:
            yield slot
        return
