"""On a CPU, layers run on a little of their input at a time.

What one layer writes is then still in the cache when the next reads it, and is small enough for
the allocator to reuse, where it would map large blocks anew and fault in every page.
"""

from collections.abc import Callable

import torch
from torch import Tensor


def at_once(x: Tensor, for_each_thread: float, of: int) -> int:
    """How many of so many items to take together. A GPU takes all."""
    return max(1, min(of, round(for_each_thread * torch.get_num_threads()))) if x.is_cpu else of


def in_pieces(work: Callable[[Tensor], Tensor], x: Tensor, for_each_thread: float) -> Tensor:
    """For work that treats each row of `x` by itself."""
    return joined([work(piece) for piece in x.split(at_once(x, for_each_thread, len(x)))])


def joined(pieces: list[Tensor], axis: int = 0) -> Tensor:
    return torch.cat(pieces, axis) if pieces[1:] else pieces[0]
