"""The frozen layers of VGG-16 and AlexNet, on features whose channels come last."""

from collections.abc import Callable, Hashable
from functools import partial

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones import winograd
from gsiqa.scoring.metrics.base import constant
from gsiqa.scoring.metrics.bfloat16 import rounded_kernels

type Features = Float[Tensor, "batch rows columns channels"]


class Windowed(nn.Module):
    """`forward(values, padding)` pads the rows as it is told, and the columns by its own."""

    def __init__(self, size: int, stride: int, padding: int) -> None:
        super().__init__()
        self.size, self.stride, self.padding = size, stride, padding

    def length(self, side: int, padding: int) -> int:
        return (side + 2 * padding - self.size) // self.stride + 1


class Convolution(Windowed):
    """With its ReLU, in the number format of its input."""

    weight: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__(layer.kernel_size[0], layer.stride[0], int(layer.padding[0]))
        weight = layer.weight.detach().contiguous(memory_format=torch.channels_last)
        self.register_buffer("weight", weight)
        self.register_buffer("bias", layer.get_parameter("bias").detach())
        self._forms: dict[object, Tensor] = {}

    def forward(self, values: Features, padding: int) -> Features:
        if winograd.pays(values, self.weight):
            kernels = partial(self._as, winograd.kernels)
            return winograd.Winograd.apply(values, None, self.bias, kernels, padding).relu_()
        weight = self._as(rounded_kernels) if values.dtype == torch.bfloat16 else self.weight
        bias, sides = self.bias.to(values.dtype), (padding, self.padding)
        maps = F.conv2d(values.movedim(3, 1), weight, bias, self.stride, sides)
        return _rectified(maps).movedim(1, 3)

    def _as(self, form: Callable[..., Tensor], *options: Hashable) -> Tensor:
        """The weights in another form, which is made when it is first needed."""
        if (key := (form, self.weight.device, *options)) not in self._forms:
            with torch.inference_mode(False):
                self._forms[key] = form(self.weight, *options)
        return self._forms[key]


class MaxPooling(Windowed):
    def __init__(self, size: int) -> None:
        super().__init__(size, stride=2, padding=0)

    def forward(self, values: Features, padding: int) -> Features:
        if not values.is_cpu or values.requires_grad or self.size != 2:
            return F.max_pool2d(values.movedim(3, 1), self.size, self.stride).movedim(1, 3)
        # torch's own also finds where each maximum is, and takes several times as long.
        rows, columns = (side - side % 2 for side in values.shape[1:3])
        ordered = _ordered(values)[:, :rows, :columns]
        halved = ordered[:, ::2].maximum(ordered[:, 1::2])
        return halved[:, :, ::2].maximum(halved[:, :, 1::2]).view(values.dtype)


class L2Pooling(Windowed):
    """The root of the squares under a 3×3 binomial window, at every second position."""

    def __init__(self) -> None:
        super().__init__(size=3, stride=2, padding=1)

    def forward(self, values: Features, padding: int) -> Features:
        binomial, width = constant((0.25, 0.5, 0.25), values.device), values.shape[3]
        window = binomial.outer(binomial).to(values.dtype).repeat(width, 1, 1, 1)
        means = F.conv2d((values * values).movedim(3, 1), window, None, 2, (padding, 1), 1, width)
        return means.add_(1e-12).sqrt_().movedim(1, 3)


def _rectified(values: Tensor) -> Tensor:
    if values.requires_grad:
        return values.relu_()
    _ordered(values).clamp_min_(0)
    return values


def _ordered(values: Tensor) -> Tensor:
    """A CPU compares bfloat16 slowly. As integers, its bits have the same signs, and from zero up
    the same order."""
    as_bits = values.dtype == torch.bfloat16 and values.is_cpu
    return values.view(torch.int16) if as_bits else values
