"""Clocks, and the machine's limit."""

import math
import os
import subprocess
import time
from collections.abc import Callable

lazy import torch

from gsiqa.runtime.hardware import Precision, autocast


def now() -> float:
    """BENCH_CLOCK=cpu counts this process's processor time, for a machine that is not idle."""
    if os.environ.get("BENCH_CLOCK") == "cpu":
        return time.process_time()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


class Span:
    """From now until `stop`: the seconds, and the share of them in which a GPU ran a kernel."""

    def __init__(self) -> None:
        self.seconds = self.busy = math.nan
        self._watcher = None
        if torch.cuda.is_available():
            card = f"--id=GPU-{torch.cuda.get_device_properties().uuid}"
            asked = ["--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "-lms", "50"]
            self._watcher = subprocess.Popen(["nvidia-smi", card, *asked], stdout=subprocess.PIPE)
        self._start = now()

    def stop(self) -> Span:
        self.seconds = now() - self._start
        if self._watcher:
            self._watcher.terminate()
            readings = [int(n) for n in self._watcher.communicate()[0].split() if n.isdigit()]
            self.busy = sum(readings) / len(readings) / 100 if readings else math.nan
        return self


def best_of(repeats: int, work: Callable[[], object]) -> float:
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return min(times)


def clocked(work: Callable[[], object], repeats: int = 1) -> tuple[float, float]:
    """The shortest run's seconds on the clock and of the processor, for work without torch."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def limit_flops(device: torch.device, precision: Precision) -> float:
    """Operations a second in a large matrix product."""
    side = 2048 if device.type == "cpu" else 8192
    matrix = torch.randn(side, side, device=device, requires_grad=True)
    with autocast(precision, device):
        return 2 * side**3 / best_of(8, lambda: matrix @ matrix)
