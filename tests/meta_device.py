"""The meta device stands in for a GPU: reading a value back fails, as it has none."""

import re
from contextlib import contextmanager, nullcontext
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

NOT_DETERMINISTIC = re.compile(
    r"(adaptive_\w+|avg_pool3d|reflection_pad.d|grid_sampler_.d)_backward"
    r"|upsample_(linear1d|bicubic2d|trilinear3d|\w+_aa)_backward|median\.dim|histc"
)
"""What `torch.use_deterministic_algorithms` says that a GPU refuses, and a CPU does not."""


class _NothingFromTheHost(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), options=None):
        on_host = [a for a in arguments if isinstance(a, torch.Tensor) and a.ndim and a.is_cpu]
        assert not on_host and function not in (torch.tensor, torch.Tensor.new_tensor), function
        return function(*arguments, **options or {})


class _Deterministic(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        assert not NOT_DETERMINISTIC.search(str(operator)), operator
        return operator(*arguments, **options or {})


@contextmanager
def as_on_a_gpu(strict=True):
    """A first pass, not strict, may copy constants to the device."""
    with (
        mock.patch.object(torch, "autocast", lambda *_, **__: nullcontext()),
        _NothingFromTheHost() if strict else nullcontext(),
        _Deterministic() if strict else nullcontext(),
    ):
        yield
