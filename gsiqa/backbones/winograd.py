"""3×3 convolutions with a quarter of the multiplications: F(4×4, 3×3) of Lavin and Gray (2016).

PyTorch multiplies everything out on a CPU. On a GPU cuDNN makes this choice itself.
"""

from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

TILE = 4
FEWEST_CHANNELS, FEWEST_TILES = 64, 64
"""Below these, the transforms cost more than they save."""
TILES_AT_ONCE = 256
"""So that the transformed tiles stay in the processor's cache."""

type Maps = Float[Tensor, "batch channels height width"]
type Block = tuple[slice, slice]


def _on_both_axes(*rows: list[float]) -> Tensor:
    matrix = torch.tensor(rows, dtype=torch.float64)
    return torch.kron(matrix, matrix).float()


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


class WinogradConv(nn.Conv2d):
    """A padded 3×3 convolution. The two ways to compute it agree to about five digits."""

    def forward(self, maps: Maps) -> Maps:
        pays = (
            maps.is_cpu
            and maps.dtype == torch.float32
            and not torch.is_autocast_enabled("cpu")
            and maps[:, 0].numel() >= FEWEST_TILES * TILE**2
        )
        return _Winograd.apply(maps, self.weight, self.bias) if pays else super().forward(maps)


def use_winograd(network: nn.Module) -> None:
    """Switch every convolution that gains from it. Weights keep their names and values."""
    for conv in network.modules():
        if type(conv) is nn.Conv2d and min(conv.weight.shape[:2]) >= FEWEST_CHANNELS:
            form = (conv.kernel_size, conv.stride, conv.padding, conv.dilation, conv.groups)
            if form == ((3, 3), (1, 1), (1, 1), (1, 1), 1):
                conv.__class__ = WinogradConv


class _Winograd(torch.autograd.Function):
    """Autograd would keep every transformed tile, which is over twice the input's size."""

    @staticmethod
    def forward(context: Any, maps: Maps, weight: Tensor, bias: Tensor | None) -> Maps:
        context.save_for_backward(maps, weight)
        return _convolve(maps, weight, bias)

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Maps) -> tuple[Tensor | None, ...]:
        (maps, weight), wanted = context.saved_tensors, context.needs_input_grad
        return (
            _convolve(gradient, weight.flip(2, 3).transpose(0, 1), None) if wanted[0] else None,
            _weight_gradient(maps, gradient, weight) if wanted[1] else None,
            gradient.sum((0, 2, 3)) if wanted[2] else None,
        )


def _convolve(maps: Maps, weight: Tensor, bias: Tensor | None) -> Maps:
    tiles, (outputs, inputs) = _tiles(maps, margin=1), weight.shape[:2]
    kernels = (OF_KERNEL @ weight.permute(2, 3, 1, 0).reshape(9, -1)).view(-1, inputs, outputs)
    shape = (len(maps), outputs, TILE * tiles.shape[1], TILE * tiles.shape[2])
    result = torch.empty(shape, memory_format=torch.channels_last)
    result_tiles = _tiles(result, margin=0)
    for block in _blocks(tiles):
        products = torch.bmm(_transformed(tiles[block], OF_INPUT), kernels)
        target = result_tiles[block].movedim((4, 5), (0, 1))
        values = (TO_OUTPUT @ products.flatten(1)).view(target.shape)
        torch.add(values, 0 if bias is None else bias, out=target)
    if shape[2:] == maps.shape[2:]:
        return result
    return result[..., : maps.shape[2], : maps.shape[3]].clone(memory_format=torch.channels_last)


def _weight_gradient(maps: Maps, gradient: Maps, weight: Tensor) -> Tensor:
    tiles, gradient_tiles = _tiles(maps, margin=1), _tiles(gradient, margin=0)
    outputs, inputs = weight.shape[:2]
    total = torch.zeros(len(OF_KERNEL), outputs, inputs)
    for block in _blocks(tiles):
        spread = _transformed(gradient_tiles[block], TO_OUTPUT.T)
        total.baddbmm_(spread.transpose(1, 2), _transformed(tiles[block], OF_INPUT))
    found = (OF_KERNEL.T @ total.flatten(1)).view(3, 3, outputs, inputs)
    return torch.empty_like(weight).copy_(found.permute(2, 3, 0, 1))


def _tiles(maps: Maps, margin: int) -> Float[Tensor, "batch rows columns channels side side"]:
    """Tiles that overlap by their margins; a view of `maps` where that needs no padding."""
    below, right = (-side % TILE + margin for side in maps.shape[2:])
    pixels, side = maps.permute(0, 2, 3, 1), TILE + 2 * margin
    if below or right:
        pixels = F.pad(pixels, (0, 0, margin, right, margin, below))
    return pixels.contiguous().unfold(1, side, TILE).unfold(2, side, TILE)


def _blocks(tiles: Tensor) -> Iterator[Block]:
    """Several small images at a time, or a band of a large one."""
    batch, rows, columns = tiles.shape[:3]
    band = -(-TILES_AT_ONCE // columns)
    images = max(1, band // rows)
    for image in range(0, batch, images):
        for row in range(0, rows, band):
            yield slice(image, image + images), slice(row, row + band)


def _transformed(tiles: Tensor, matrix: Tensor) -> Float[Tensor, "36 tiles channels"]:
    points = tiles.movedim((4, 5), (0, 1)).reshape(matrix.shape[1], -1)
    return (matrix @ points).view(len(matrix), -1, tiles.shape[3])
