"""Choices that follow from the machine: cores, device, number format, workers."""

import ctypes
import os
import platform
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

from joblib import cpu_count
from threadpoolctl import threadpool_limits
lazy import torch

from gsiqa.errors import GsiqaError

type Precision = Literal["auto", "32-true", "bf16-mixed", "16-mixed"]

_keepers, _keepers_lock = 0, threading.Lock()


def cores() -> int:
    """Cores for this process, within its affinity, container quota and launcher's share."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(cpu_count(), int(share)) if share.isdigit() and int(share) else cpu_count()


def in_threads[Item, T](work: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """Each item's result, in order. A core to an item, so the libraries' own threads are off."""
    with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(work, items)


def default_device() -> torch.device:

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def chosen_device(name: torch.device | str | None) -> torch.device:

    try:
        return torch.empty(0, device=name).device if name else default_device()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise GsiqaError(f"The device {name} cannot be used: {cause}.") from None


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native. Emulated, it is several times slower than float32."""

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def resolved(precision: Precision, device: torch.device) -> Precision:
    if precision != "auto":
        return precision
    return "bf16-mixed" if has_bfloat16(device) else "32-true"


def autocast(precision: Precision, device: torch.device) -> torch.autocast:

    precision = resolved(precision, device)
    dtype = torch.float16 if precision == "16-mixed" else torch.bfloat16
    return torch.autocast(device.type, dtype, enabled=precision != "32-true")


@contextmanager
def full_float32(device: torch.device) -> Iterator[None]:
    """No autocast and no TF32, whatever the caller has set."""
    backends: Any = torch.backends
    kinds = (backends.cudnn.conv, backends.cuda.matmul) if device.type == "cuda" else ()
    earlier = [kind.fp32_precision for kind in kinds]
    try:
        for kind in kinds:
            kind.fp32_precision = "ieee"
        with torch.autocast(device.type, enabled=False):
            yield
    finally:
        for kind, precision in zip(kinds, earlier, strict=True):
            kind.fp32_precision = precision


def default_workers(device: torch.device, processes: int = 1) -> int:
    """Loader processes for each rank. A CPU run needs its cores for the network."""
    if device.type == "cpu":
        return cores() // 8
    # torchrun sets OMP_NUM_THREADS=1 whatever the machine has, so count the cores themselves.
    return max(1, min(16, cpu_count() // processes - 1))


def keep_freed_memory() -> None:
    """Make glibc reuse freed blocks, where it would map and fault in every activation anew."""
    _count_keepers(1)


@contextmanager
def freed_memory_kept() -> Iterator[None]:
    """The same for one call from Python, after which the process frees its memory again."""
    _count_keepers(1)
    try:
        yield
    finally:
        _count_keepers(-1)


def _count_keepers(change: int) -> None:
    global _keepers
    with _keepers_lock:
        _keepers += change
        if mallopt := _mallopt():
            trim_threshold, mmap_threshold, mmap_max = -1, -3, -4
            # glibc cannot be asked for its settings. These are where it ends up by itself.
            mallopt(mmap_threshold, 2**25)
            mallopt(mmap_max, 0 if _keepers else 2**16)
            mallopt(trim_threshold, 2**31 - 1 if _keepers else 2**26)


@cache
def _mallopt() -> Callable[[int, int], int] | None:
    """None without glibc, and where the user has tuned it."""
    names = ("MALLOC_MMAP_", "MALLOC_TRIM_")
    tuned = any(name.startswith(names) for name in os.environ)
    if tuned or "glibc.malloc" in os.environ.get("GLIBC_TUNABLES", ""):
        return None
    return ctypes.CDLL(None).mallopt if platform.libc_ver()[0] == "glibc" else None
