"""Frozen 3×3 convolutions with a quarter of the products: F(4×4, 3×3) of Lavin and Gray (2016).

On a CPU PyTorch multiplies everything out. The two ways agree to about five digits.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

TILE = 4
FEWEST_POSITIONS = 32 * TILE**2
"""With fewer, reading the larger kernels costs more than they save."""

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
    return suits and values.is_cpu and values[0, ..., 0].numel() >= FEWEST_POSITIONS


def kernels(weight: Float[Tensor, "outputs inputs 3 3"], turned: bool) -> Kernels:
    """The turned ones take a gradient back."""
    weight = weight.flip(2, 3).transpose(0, 1) if turned else weight
    taps = weight.permute(2, 3, 1, 0)
    return (OF_KERNEL @ taps.reshape(9, -1)).view(-1, *taps.shape[2:])


class Winograd(torch.autograd.Function):
    """Of (batch, rows, columns, channels). Rows get the given padding, and columns one."""

    @staticmethod
    def forward(
        context: Any, values: Tensor, of: Callable[[bool], Kernels], bias: Tensor, padding: int
    ) -> Tensor:
        context.of, context.padding = of, padding
        return _convolved(values, of(False), bias, padding)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        back = lambda turned: context.of(not turned), gradient.new_zeros(()), 2 - context.padding
        with torch.autocast("cpu", enabled=False):
            return Winograd.apply(gradient, *back), None, None, None


def _convolved(values: Tensor, kernels: Kernels, bias: Tensor, padding: int) -> Tensor:
    batch, rows, columns, inputs = values.shape
    rows += 2 * padding - 2
    padded = F.pad(values, (0, 0, 1, 1 + -columns % TILE, padding, padding + -rows % TILE))
    tiles = padded.unfold(1, TILE + 2, TILE).unfold(2, TILE + 2, TILE).permute(0, 4, 5, 1, 2, 3)
    down, across = tiles.shape[3:5]
    result = values.new_empty(batch, down, TILE, across, TILE, kernels.shape[2])
    # So many tiles stay in the cores' caches, and still repay reading the kernels.
    at_once = max(inputs // 2, 64 * torch.get_num_threads())
    high, wide = max(1, at_once // across), -(-across // -(-across // at_once))
    for image, top, left in product(range(batch), range(0, down, high), range(0, across, wide)):
        block = image, ..., slice(top, top + high), slice(left, left + wide), slice(None)
        points = (OF_INPUT @ tiles[block].reshape(36, -1)).view(36, -1, inputs)
        target = result.permute(0, 2, 4, 1, 3, 5)[block]
        torch.add((TO_OUTPUT @ (points @ kernels).flatten(1)).view(target.shape), bias, out=target)
    return result.view(batch, down * TILE, across * TILE, -1)[:, :rows, :columns]
