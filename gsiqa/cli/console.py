"""A command's process: quick to start, with a console kept to results and causes."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gsiqa.errors import GsiqaError, path_suggestion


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
def one_message(*expected: type[Exception]) -> Iterator[None]:
    """End with the cause and a failing status, and no traceback."""
    shown: tuple[type[Exception], ...] = (GsiqaError, *expected)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
        sys.stdout.flush()
    except shown as error:
        if os.environ.get("GSIQA_DEBUG"):
            raise
        lost = (
            error.__context__.filename if isinstance(error.__context__, FileNotFoundError) else None
        )
        sys.exit(f"Error: {str(error).strip()}{path_suggestion(Path(lost)) if lost else ''}")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
