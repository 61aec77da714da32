"""A process that gsiqa owns: quick to start, with a console kept to results and causes."""

import atexit
import gc
import logging
import os
import sys
import warnings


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
