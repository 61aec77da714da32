"""The meta device stands in for a GPU: reading a value back fails, as it has none."""

from contextlib import contextmanager, nullcontext
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode


class _NothingFromTheHost(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), options=None):
        on_host = [a for a in arguments if isinstance(a, torch.Tensor) and a.ndim and a.is_cpu]
        assert not on_host and function not in (torch.tensor, torch.Tensor.new_tensor), function
        return function(*arguments, **options or {})


@contextmanager
def as_on_a_gpu(strict=True):
    """A first pass, not strict, may copy constants to the device."""
    with (
        mock.patch.object(torch, "autocast", lambda *_, **__: nullcontext()),
        _NothingFromTheHost() if strict else nullcontext(),
        torch.no_grad(),
    ):
        yield
