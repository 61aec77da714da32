"""`train.py` and `eval.py`: Hydra's command line, then a job on plain values."""

import logging
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path

import hydra
from hydra.conf import RuntimeConf
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from gsiqa.cli.console import one_message
from gsiqa.errors import GsiqaError
from gsiqa.runs.config import conf_dir, plain, quoted, suggesting
from gsiqa.runs.request import Job, Request
from gsiqa.runs.run_folder import new_folder
from gsiqa.runtime.cluster import launched_by_cluster
from gsiqa.runtime.process import prepare_process
lazy from gsiqa.io.run_files import validation_srcc
lazy from gsiqa.runs import eval_job, train_job
lazy from gsiqa.runs.ranks import launch
lazy from gsiqa.runs.resume import resumed
lazy from gsiqa.runs.trial import run_trial
lazy from gsiqa.runtime.hardware import keep_freed_memory


def train() -> None:
    _run("train", _train)


def evaluate() -> None:
    _run("eval", _evaluate)


def _run(name: str, job: Callable[[DictConfig], float | None]) -> None:
    prepare_process()
    if "--info" in sys.argv:  # which Hydra answers through its log
        logging.disable(logging.NOTSET)
    # Hydra then raises its errors to us, where it would print a traceback.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    with one_message(HydraException, OmegaConfBaseException), suggesting():
        sweeping = not {"-m", "--multirun"}.isdisjoint(sys.argv)
        sys.argv[1:] = _prepared(sys.argv[1:], sweeping)
        # Hydra would print the overrides above the message. A sweep must see its trials' errors.
        job = job if sweeping else one_message()(job)
        hydra.main(str(conf_dir()), name, version_base="1.3")(job)()


def _prepared(arguments: list[str], sweeping: bool) -> list[str]:
    keys = [argument.partition("=")[0] for argument in arguments]
    if not sweeping:
        if "sweep" in keys:
            raise GsiqaError("sweep= needs -m, as in: python train.py -m sweep=optuna")
        return quoted(arguments)
    if launched_by_cluster():
        raise GsiqaError(
            "Under torchrun or srun every rank would run a sweep of its own, with other values. "
            "Start the sweep once, with trainer=ddp or hydra/launcher=submitit_slurm."
        )
    if "resume" in keys:
        raise GsiqaError("To go on with a sweep, repeat its command with output_dir=ITS_FOLDER.")
    arguments = quoted(arguments, sweeping)
    if {"output_dir", "hydra.sweep.dir"}.isdisjoint(keys):
        # Named once, here: a time in the configuration would be read anew by each launched job.
        place = next((i for i, a in enumerate(arguments) if "=" in a and a[0] != "-"), len(keys))
        arguments.insert(place, f"output_dir={new_folder('sweep').as_posix()}")
    return arguments


def _train(config: DictConfig) -> float | None:
    """Gives the best validation SRCC, which is all that a sweep may choose by."""
    request = _request(config)
    return validation_srcc(_start(train_job.run, resumed(request)))


def _evaluate(config: DictConfig) -> None:
    request = _request(config)
    _start(eval_job.run, request)


def _start(job: Job, request: Request) -> Path:
    keep_freed_memory()
    if request.sweep:
        return run_trial(lambda trial: launch(job, trial), request)
    return launch(job, request)


def _request(config: DictConfig) -> Request:
    # A launcher may run this in a new process.
    prepare_process()
    state = HydraConfig.get()
    own = [Path(s.path) for s in state.runtime.config_sources if s.provider == "command-line"]
    _refuse_ignored_files(state.runtime, own)
    request = Request(plain(config, own), tuple(state.overrides.task))
    if state.mode != RunMode.MULTIRUN:
        return request
    request.config["output_dir"] = state.runtime.output_dir
    return replace(request, sweep=Path(state.sweep.dir).name)


def _refuse_ignored_files(runtime: RuntimeConf, folders: list[Path]) -> None:
    """Hydra takes a built-in file over the user's own of that name, without a word."""
    for folder, (group, choice) in product(folders, runtime.choices.items()):
        own, built_in = (top / group / f"{choice}.yaml" for top in (folder, conf_dir()))
        if own.exists() and built_in.exists() and not own.samefile(built_in):
            raise GsiqaError(f"{own} has a built-in name, so Hydra would ignore it. Rename it.")
