"""Work on large feature maps in pieces that stay in a CPU's cache."""

from collections.abc import Iterator

from torch import Tensor

VALUES_AT_ONCE = 2**18


def in_pieces(axis: int, *maps: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """The maps cut alike along `axis`. A GPU and a backward pass do better with them whole."""
    first = maps[0]
    if not first.is_cpu or any(each.requires_grad for each in maps):
        return iter([maps])
    step = max(1, VALUES_AT_ONCE * first.shape[axis] // first.numel())
    return zip(*(each.split(step, axis) for each in maps), strict=True)
