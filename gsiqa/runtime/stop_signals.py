"""Turn Ctrl-C and SIGTERM into a request to stop, so that training can save first."""

import signal
import threading
from types import FrameType
from typing import Any


class Stopped(SystemExit):
    """Training ended at a signal, with its state saved. Not an error, and it ends a sweep too."""


class StopSignals:
    def __init__(self) -> None:
        self.received: int | None = None
        self._earlier: dict[int, Any] = {}

    def listen(self) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._earlier[number] = signal.signal(number, self._note)

    def restore(self) -> None:
        while self._earlier:
            signal.signal(*self._earlier.popitem())

    def _note(self, number: int, frame: FrameType | None) -> None:
        if self.received == number == signal.SIGINT:
            raise KeyboardInterrupt
        self.received = number
