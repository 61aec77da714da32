"""Clocks, and the machine's limit."""

import os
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
