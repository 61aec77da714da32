"""Which tokens share a window, and the parts of their bias that never change."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.errors import GsiqaError

type Size = tuple[int, int, int]
MASKED = -1e4
"""The authors' −100 leaves denormal weights, with which an Intel CPU is ten times as slow."""


class WindowLayout(nn.Module):
    """For one map size and shift. Built once, and shared by the blocks of a stage.

    Shifted windows wrap round in space, under a mask. In time they are cut short at both ends,
    which is what the authors' mask amounts to, for a quarter less work. Tokens are ordered by
    their window in space, so that any run of those windows can go through a block by itself.
    """

    order: Tensor
    inverse: Tensor
    offsets: Tensor
    gate: Tensor
    mask: Tensor | None

    def __init__(self, size: Size, window: Size, shifted: bool) -> None:
        super().__init__()
        frames, rows, columns = fitted = [min(w, s) for w, s in zip(window, size, strict=True)]
        if any(s % w for s, w in zip(size, fitted, strict=True)):
            raise GsiqaError(f"Windows of {window} do not tile a feature map of {size}.")
        shift = [w // 2 * (shifted and s > w) for w, s in zip(window, size, strict=True)]

        # Each (windows, positions): where a token lies before the shift, and whether it wrapped.
        ys, xs = ((torch.arange(size[axis]) + shift[axis]) % size[axis] for axis in (1, 2))
        y, x = (_windows(grid, rows, columns) for grid in torch.meshgrid(ys, xs, indexing="ij"))
        side = 2 * (y < shift[1]) + (x < shift[2])
        fragment_y, fragment_x = y * window[1] // size[1], x * window[2] // size[2]
        gate = _differences(fragment_y).abs() + _differences(fragment_x).abs()
        mask = MASKED * (_differences(side) != 0) if any(shift[1:]) else None

        bounds = sorted({0, size[0], *range(shift[0], size[0], frames)})
        spans = [torch.arange(a, b) for a, b in pairwise(bounds)]
        self.windows, self.positions = y.shape
        self.groups: list[tuple[int, int]] = []
        """For each length of window in frames: how many there are along time, and that length."""
        order = []
        for length in sorted({len(span) for span in spans}):
            times = torch.stack([span for span in spans if len(span) == length])
            tokens = (times.view(-1, 1) * size[1] + y[:, None]) * size[2] + x[:, None]
            order.append(tokens.flatten(1))
            self.groups.append((len(times), length))

        inside = torch.arange(self.positions)
        dy, dx = _differences(inside // columns), _differences(inside % columns)
        dt = torch.arange(frames - 1, -frames, -1)[:, None]
        offsets = (dt + window[0] - 1) * (2 * window[1] - 1) + (dy + window[1] - 1)[:, None]
        constants = {
            "order": torch.cat(order, 1).flatten(),
            "inverse": torch.cat(order, 1).flatten().argsort(),
            "offsets": offsets * (2 * window[2] - 1) + (dx + window[2] - 1)[:, None],
            "gate": gate[:, None, :, None].float(),
            "mask": None if mask is None else mask[:, None, :, None],
        }
        for name, constant in constants.items():
            self.register_buffer(name, constant, persistent=False)

    def biases(
        self, table: Float[Tensor, "offsets heads"], fragment_table: Tensor | None, windows: int
    ) -> Iterator[Float[Tensor, "#windows heads n lags n"]]:
        """For so many windows in space at a time."""
        across = self._looked_up(table)
        if fragment_table is not None:
            within = self._looked_up(fragment_table)
            step = across - within
        for start in range(0, self.windows, windows):
            some, bias = slice(start, start + windows), across
            if fragment_table is not None:
                # The gate counts the fragments between two tokens. It is not 0 or 1, and
                # published weights depend on that.
                bias = torch.addcmul(within, self.gate[some], step)
            yield bias if self.mask is None else bias + self.mask[some]

    def _looked_up(self, table: Float[Tensor, "offsets heads"]) -> Tensor:
        return table.T.index_select(1, self.offsets.flatten()).view(1, -1, *self.offsets.shape)

    def gather(self, x: Float[Tensor, "batch tokens width"]) -> Tensor:
        return _Permuted.apply(x, self.order, self.inverse)

    def scatter(self, x: Float[Tensor, "batch tokens width"]) -> Tensor:
        return _Permuted.apply(x, self.inverse, self.order)


def _windows(grid: Tensor, rows: int, columns: int) -> Tensor:
    return grid.unfold(0, rows, rows).unfold(1, columns, columns).reshape(-1, rows * columns)


def _differences(values: Tensor) -> Tensor:
    return values[..., :, None] - values[..., None, :]


class _Permuted(torch.autograd.Function):
    """A permutation's gradient is the inverse permutation, far cheaper than a scattered sum."""

    @staticmethod
    def forward(context: Any, x: Tensor, order: Tensor, inverse: Tensor) -> Tensor:
        context.inverse = inverse
        return x.index_select(1, order)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient.index_select(1, context.inverse), None, None
