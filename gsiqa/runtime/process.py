"""Settings of the whole process: for good in a command, and for one call from Python."""

import atexit
import gc
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

lazy import torch


def prepare_process() -> None:
    """For the commands, which own their process. The Python functions leave theirs alone."""
    quieten_libraries()
    # Full collections, while importing and again at exit, would be a third of a short run.
    gc.set_threshold(*gc.get_threshold()[:2], 2000)
    atexit.register(_skip_the_last_collections)


def _skip_the_last_collections() -> None:
    # Triton's bindings would list what is left as leaks, at length.
    if "triton" not in sys.modules:
        gc.freeze()


def quieten_libraries() -> None:
    """Hide libraries' advice and switch off their telemetry. GSIQA_DEBUG=1 shows everything."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    if os.environ.get("GSIQA_DEBUG"):
        return
    os.environ.setdefault("WANDB_QUIET", "true")
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", module=r"(pytorch_lightning|lightning_fabric|torch|timm)\b")


@contextmanager
def quiet_libraries() -> Iterator[None]:
    earlier = logging.root.manager.disable
    try:
        with warnings.catch_warnings():
            quieten_libraries()
            yield
    finally:
        logging.disable(earlier)


@contextmanager
def borrowed_torch() -> Iterator[None]:
    """A run seeds torch and makes it deterministic. The caller gets it back as it was."""
    strict = torch.are_deterministic_algorithms_enabled()
    warning = torch.is_deterministic_algorithms_warn_only_enabled()
    fills: Any = torch.utils.deterministic
    earlier = fills.fill_uninitialized_memory, torch.backends.cudnn.benchmark
    # Deterministic mode would otherwise write every new tensor twice.
    fills.fill_uninitialized_memory = False
    try:
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
            yield
    finally:
        torch.use_deterministic_algorithms(strict, warn_only=warning)
        fills.fill_uninitialized_memory, torch.backends.cudnn.benchmark = earlier
