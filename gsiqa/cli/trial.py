"""One trial of a sweep: it records its failure, and goes on where an earlier attempt stopped."""

import itertools
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from gsiqa import distributed
from gsiqa.cli import run_folder
from gsiqa.cli.config import Config
from gsiqa.cli.request import Job, Request
from gsiqa.errors import GsiqaError
from gsiqa.files import write_text
from gsiqa.progress import say


def run_trial(job: Job, request: Request) -> float | None:
    folder = Path(request.config["output_dir"])
    if (folder / run_folder.CONFIG).exists():
        if _settings(run_folder.read_config(folder)) != _settings(request.config):
            raise GsiqaError(f"{folder} holds another trial. Choose another output_dir.")
        if run_folder.finished(folder):
            say(f"Trial {folder.name} is already finished.")
            return run_folder.validation_srcc(folder)
        request = replace(request, config=request.config | {"resume": str(folder)})
    (folder / run_folder.FAILURE).unlink(missing_ok=True)
    say(f"\nTrial {folder.name}: {' '.join(request.arguments)}")
    try:
        with _on_least_used_gpu(request, folder.parent) as placed:
            return job(placed)
    except Exception as error:
        cause = str(error) if isinstance(error, GsiqaError) else traceback.format_exc()
        if distributed.rank() == 0:
            write_text(folder / run_folder.FAILURE, f"{' '.join(request.arguments)}\n{cause}\n")
        say(f"Trial {folder.name} failed: {cause}")
        raise GsiqaError(
            f"Trial {folder.name} failed, and the others went on. "
            f"`gsiqa summarize {folder.parent}` lists every failure."
        ) from error


def _settings(config: Config) -> Config:
    """Without what says where the trial runs."""
    return config | {
        "resume": None,
        "output_dir": None,
        "trainer": config["trainer"] | {"devices": 0},
    }


@contextmanager
def _on_least_used_gpu(request: Request, sweep: Path) -> Iterator[Request]:
    """Trials that run side by side would otherwise all take the first GPU."""
    import torch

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
