"""3×3 convolutions with a quarter of the products: F(4×4, 3×3) of Lavin and Gray (2016).

On a CPU PyTorch multiplies everything out. The two ways agree to about five digits.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

TILE = 4
FEWEST_POSITIONS = 32 * TILE**2
"""With fewer, reading the larger kernels costs more than they save."""
SHORTEST_SIDE = 10
"""Of a map that is not cut into bands. In a smaller one, too much of the tiles is padding."""

type Kernels = Float[Tensor, "36 inputs outputs"]


def _on_both_axes(*rows: list[float]) -> Tensor:
    matrix = torch.tensor(rows, dtype=torch.float64, device="cpu")
    return torch.kron(matrix, matrix).float()


# At the points 0, ±1 and ±2.
OF_INPUT = _on_both_axes(
    [4, 0, -5, 0, 1, 0],
    [0, -4, -4, 1, 1, 0],
    [0, 4, -4, -1, 1, 0],
    [0, -2, -1, 2, 1, 0],
    [0, 2, -1, -2, 1, 0],
    [0, 4, 0, -5, 0, 1],
)
OF_KERNEL = _on_both_axes(
    [1 / 4, 0, 0],
    [-1 / 6, -1 / 6, -1 / 6],
    [-1 / 6, 1 / 6, -1 / 6],
    [1 / 24, 1 / 12, 1 / 6],
    [1 / 24, -1 / 12, 1 / 6],
    [0, 0, 1],
)
TO_OUTPUT = _on_both_axes(
    [1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]
)


def pays(values: Tensor, weight: Tensor) -> bool:
    suits = weight.shape[1] >= 64 and weight.shape[2:] == (3, 3) and values.dtype == torch.float32
    return suits and values.is_cpu and values[..., 0].numel() >= FEWEST_POSITIONS


def kernels(weight: Float[Tensor, "outputs inputs 3 3"], turned: bool) -> Kernels:
    """The turned ones take a gradient back."""
    weight = weight.flip(2, 3).transpose(0, 1) if turned else weight
    taps = weight.permute(2, 3, 1, 0)
    return (OF_KERNEL @ taps.reshape(9, -1)).view(-1, *taps.shape[2:])


class WinogradConv2d(nn.Conv2d):
    """With a stride and a padding of one. It computes as its parent where that is faster."""

    _kept: Callable[[bool], Kernels] | None = None

    def forward(self, maps: Tensor) -> Tensor:
        values = maps.movedim(1, 3)
        large = min(maps.shape[2:]) >= SHORTEST_SIDE and pays(values, self.weight)
        if not large or torch.is_autocast_enabled("cpu"):
            return super().forward(maps)
        of = self._kept or partial(kernels, self.weight.detach())
        bias = maps.new_zeros(()) if self.bias is None else self.bias
        return Winograd.apply(values, self.weight, bias, of, 1).movedim(3, 1)

    def fold(self) -> None:
        self._kept = cache(partial(kernels, self.weight))


def use_winograd(network: nn.Module) -> None:
    """In every convolution that suits it. Their weights and names stay."""
    for layer in network.modules():
        plain = type(layer) is nn.Conv2d and layer.kernel_size == (3, 3) and layer.groups == 1
        if plain and layer.stride == layer.padding == layer.dilation == (1, 1):
            layer.__class__ = WinogradConv2d


class Winograd(torch.autograd.Function):
    """Of (batch, rows, columns, channels). Rows get the given padding, and columns one.

    `of` gives the weight's kernels. The weight itself is there to get its gradient.
    """

    @staticmethod
    def forward(
        context: Any,
        values: Tensor,
        weight: Tensor | None,
        bias: Tensor,
        of: Callable[[bool], Kernels],
        padding: int,
    ) -> Tensor:
        context.of, context.padding = of, padding
        context.save_for_backward(values if context.needs_input_grad[1] else None)
        return _convolved(values, of(False), bias, padding)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (values,), wanted = context.saved_tensors, context.needs_input_grad
        back = gradient.new_zeros(()), lambda turned: context.of(not turned), 2 - context.padding
        with torch.autocast("cpu", enabled=False):
            of_values = Winograd.apply(gradient, None, *back) if wanted[0] else None
            of_weight = _weight_gradient(values, gradient, context.padding) if wanted[1] else None
        return of_values, of_weight, gradient.sum((0, 1, 2)) if wanted[2] else None, None, None


def _convolved(values: Tensor, kernels: Kernels, bias: Tensor, padding: int) -> Tensor:
    batch, rows, columns, _ = values.shape
    rows += 2 * padding - 2
    height, width = rows + -rows % TILE, columns + -columns % TILE
    result = values.new_empty(batch, height, width, kernels.shape[2])
    for points, target in _blocks(values, padding, result):
        torch.add((TO_OUTPUT @ (points @ kernels).flatten(1)).view(target.shape), bias, out=target)
    # Never a view, which a ReLU could not change in place.
    return result if (height, width) == (rows, columns) else result[:, :rows, :columns].clone()


def _weight_gradient(values: Tensor, gradient: Tensor, padding: int) -> Tensor:
    _, rows, columns, outputs = gradient.shape
    whole = F.pad(gradient, (0, 0, 0, -columns % TILE, 0, -rows % TILE)).contiguous()
    total = values.new_zeros(36, values.shape[3], outputs)
    for points, part in _blocks(values, padding, whole):
        total.baddbmm_(points.mT, (TO_OUTPUT.T @ part.reshape(TILE**2, -1)).view(36, -1, outputs))
    return (OF_KERNEL.T @ total.flatten(1)).view(3, 3, -1, outputs).permute(3, 2, 0, 1)


def _blocks(values: Tensor, padding: int, output: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Some transformed tiles at a time, with a view of their places in the output's whole tiles."""
    (batch, rows, columns, inputs), (height, width) = values.shape, output.shape[1:3]
    padded = F.pad(values, (0, 0, 1, 1 + width - columns, padding, height + 2 - padding - rows))
    tiles = padded.unfold(1, TILE + 2, TILE).unfold(2, TILE + 2, TILE).permute(4, 5, 0, 1, 2, 3)
    down, across = tiles.shape[3:5]
    places = output.view(batch, down, TILE, across, TILE, -1).permute(2, 4, 0, 1, 3, 5)
    # So many tiles stay in the cores' caches, and still repay reading the kernels.
    at_once = max(inputs // 2, 64 * torch.get_num_threads())
    steps = max(1, at_once // (down * across)), max(1, at_once // across), at_once
    cuts = map(_even_cuts, (batch, down, across), steps, strict=True)
    for block in product([slice(None)], [slice(None)], *cuts):
        yield (OF_INPUT @ tiles[block].reshape(36, -1)).view(36, -1, inputs), places[block]


def _even_cuts(length: int, longest: int) -> list[slice]:
    step = -(-length // -(-length // longest))
    return [slice(start, start + step) for start in range(0, length, step)]
