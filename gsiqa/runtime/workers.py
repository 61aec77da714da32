"""Load ahead in worker processes, which start in milliseconds and never outlive their run."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
lazy from multiprocessing import forkserver

import torch
from torch.utils.data import DataLoader, Dataset

from gsiqa.errors import GsiqaError

START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"


def in_workers[Item](
    load: Callable[[Item], Any], items: Sequence[Item], workers: int, pin: bool = False
) -> Iterator[Any]:
    """`load` of each item, in order, run ahead by worker processes."""
    workers = min(workers, len(items)) if len(items) > 1 else 0
    if workers:
        start_fork_server()
    loader = DataLoader(
        _Loads(load, items),
        batch_size=None,
        num_workers=workers,
        pin_memory=pin,
        worker_init_fn=_follow_parent,
        multiprocessing_context=START_METHOD if workers else None,
        # Its own generator, so that starting a loader draws nothing from the model's stream.
        generator=torch.Generator(),
    )
    for loaded in loader:
        if isinstance(loaded, GsiqaError):
            raise loaded
        yield loaded


def start_fork_server(*modules: str) -> None:
    """Start the process that workers and ranks are forked from. It imports in the background."""
    if multiprocessing.get_start_method(allow_none=True) == "loky":
        # Inside a joblib worker, new processes would inherit a method that they do not know.
        multiprocessing.set_start_method(None, force=True)
    if START_METHOD == "forkserver":
        preloaded = ["gsiqa.runtime.fork_server", "__main__", *_libraries(), *modules]
        forkserver.set_forkserver_preload(preloaded)
        # The server inherits the mask. Its workers would end with it, and the run with them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        try:
            forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _libraries() -> list[str]:
    """What a worker would otherwise import to unpickle its work, anew in every epoch."""
    wanted = ("gsiqa.media.", "gsiqa.models.samplers.", "gsiqa.models.views", __name__)
    return [name for name in list(sys.modules) if name.startswith(wanted)]


def when(wait: Callable[[], object], act: Callable[[], object]) -> None:
    threading.Thread(target=lambda: (wait(), act()), daemon=True).start()


def _follow_parent(worker: int) -> None:
    """End with the run, and only then. torch watches the fork server, which is not the run."""
    run = multiprocessing.parent_process()
    assert run is not None

    def sigterm_of_run() -> None:
        # A scheduler signals every process of a job, and a dead worker would end the run unsaved.
        while signal.sigwaitinfo({signal.SIGTERM}).si_pid != run.pid:
            pass

    if hasattr(signal, "sigwaitinfo"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        when(sigterm_of_run, lambda: os._exit(0))
    when(run.join, lambda: os._exit(0))


@dataclass(frozen=True)
class _Loads(Dataset):
    load: Callable[[Any], Any]
    items: Sequence[Any]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        try:
            return self.load(self.items[index])
        except GsiqaError as error:
            # Raised here, the loader would wrap the message in the worker's traceback.
            return error
