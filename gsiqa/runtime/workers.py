"""Load ahead in worker processes."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset

from gsiqa.errors import GsiqaError


def in_workers[Item](
    load: Callable[[Item], Any], items: Sequence[Item], workers: int, pin: bool = False
) -> Iterator[Any]:
    """`load` of each item, in order, run ahead by worker processes."""
    loader = DataLoader(
        _Loads(load, items),
        batch_size=None,
        num_workers=min(workers, len(items)) if len(items) > 1 else 0,
        pin_memory=pin,
        worker_init_fn=_leave_sigterm_to_parent if hasattr(signal, "sigwaitinfo") else None,
        # Its own generator, so that starting a loader draws nothing from the model's stream.
        generator=torch.Generator(),
    )
    for loaded in loader:
        if isinstance(loaded, GsiqaError):
            raise loaded
        yield loaded


def _leave_sigterm_to_parent(worker: int) -> None:
    """A scheduler signals every process of a job, and a dead worker would end the run unsaved."""

    def wait() -> None:
        while signal.sigwaitinfo({signal.SIGTERM}).si_pid != os.getppid():
            pass
        os._exit(0)

    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    threading.Thread(target=wait, daemon=True).start()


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
