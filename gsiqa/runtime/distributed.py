"""What the ranks of one run say to each other. With one process each of these does nothing."""

import gc
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from typing import Any, cast

import torch
import torch.distributed as dist

from gsiqa.errors import GsiqaError


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def world_size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


@cache
def _host_group() -> Any:
    """Messages between hosts need no device, and may wait hours for a download or a slow share."""
    return dist.new_group(backend="gloo", timeout=timedelta(hours=24))


def leave() -> None:
    """End the groups now. Their threads abort the process if they live until Python shuts down."""
    if dist.is_initialized():
        _host_group.cache_clear()
        dist.destroy_process_group()
        gc.collect()


def anyone(flags: Sequence[bool]) -> list[bool]:
    """For each flag, whether it is set on any rank."""
    if world_size() == 1:
        return list(flags)
    votes = torch.tensor(flags, dtype=torch.int32)
    dist.all_reduce(votes, group=_host_group())
    return votes.bool().tolist()


def gather[T](value: T) -> list[T]:
    if world_size() == 1:
        return [value]
    values: list[Any] = [None] * world_size()
    dist.all_gather_object(values, value, group=_host_group())
    return values


def on_every_rank[T](work: Callable[[], T]) -> list[T]:
    """Each rank's result. If one meets bad input, all raise its error and none is left waiting."""
    if world_size() == 1:
        return [work()]
    _host_group()  # made while the ranks are still in step
    try:
        outcome: Any = work()
    except GsiqaError as error:
        outcome = error
    outcomes = gather(outcome)
    for outcome in outcomes:
        if isinstance(outcome, GsiqaError):
            raise outcome
    return outcomes


def on_first_rank[T](work: Callable[[], T]) -> T:
    """Run `work` once, and give its result or its error to every rank."""
    return cast(T, on_every_rank(lambda: work() if rank() == 0 else None)[0])


def in_shares[Item, T](work: Callable[[Sequence[Item]], list[T]], items: Sequence[Item]) -> list[T]:
    """Divide items between the ranks, each to exactly one, and join the results in order."""
    shares = on_every_rank(lambda: work(items[rank() :: world_size()]))
    joined: list[Any] = [None] * len(items)
    for index, values in enumerate(shares):
        joined[index :: len(shares)] = values
    return joined


def global_batch(local: torch.Tensor) -> torch.Tensor:
    """Join all ranks' rows so that, after DDP's averaging, gradients equal one process's."""
    if world_size() == 1:
        return local
    fixed = local.detach().contiguous()
    pieces = [torch.empty_like(fixed) for _ in range(world_size())]
    dist.all_gather(pieces, fixed)
    # The same value, with the gradient scaled up by what DDP will divide it by.
    pieces[rank()] = fixed + world_size() * (local - fixed)
    return torch.cat(pieces)
