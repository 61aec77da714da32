"""`train.py` and `eval.py`: Hydra's command line, then a job on plain values."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from gsiqa.cli.config import conf_dir, plain, quoted
from gsiqa.cli.console import one_message, quieten_libraries
from gsiqa.cli.request import Request

_STARTED = time.strftime("%Y-%m-%d_%H-%M-%S")


def train() -> None:
    _run("train", _train)


def evaluate() -> None:
    _run("eval", _evaluate)


def _run(name: str, job: Callable[[DictConfig], float | None]) -> None:
    quieten_libraries()
    # Hydra then raises its errors to us, where it would print a traceback.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    sweeping = not {"-m", "--multirun"}.isdisjoint(sys.argv)
    OmegaConf.register_new_resolver("sweep_folder", _sweep_folder, replace=True)
    sys.argv[1:] = quoted(sys.argv[1:], sweeping)
    with one_message(HydraException, OmegaConfBaseException):
        hydra.main(str(conf_dir()), name, version_base="1.3")(job)()


def _sweep_folder(output_dir: str | None) -> str:
    return output_dir or f"runs/{_STARTED}_sweep"


def _train(config: DictConfig) -> float | None:
    request = _request(config)
    from gsiqa.cli import train_job

    return train_job.start(request)


def _evaluate(config: DictConfig) -> None:
    request = _request(config)
    from gsiqa.cli import eval_job

    eval_job.start(request)


def _request(config: DictConfig) -> Request:
    # A launcher may run this in a new process.
    quieten_libraries()
    state = HydraConfig.get()
    keys = [override.partition("=")[0].lstrip("+~") for override in state.overrides.task]
    request = Request(plain(config), overridden=tuple(keys))
    if state.mode != RunMode.MULTIRUN:
        return request
    request.config["output_dir"] = state.runtime.output_dir
    return replace(request, sweep=Path(state.sweep.dir).name)
