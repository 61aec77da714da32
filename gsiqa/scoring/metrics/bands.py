"""Run layers over a picture from top to bottom, a band of rows at a time.

Each layer holds back the few rows that its next windows reach. So no row is computed twice, no
feature map is ever whole, and a band is still in the processor's cache when it is used.
"""

from collections.abc import Iterator, Sequence

import torch

from gsiqa.backbones.winograd import TILE
from gsiqa.scoring.metrics.layers import Features, Windowed

VALUES_IN_A_BAND = {"cpu": 2**21, "other": 2**27}


class _Queue:
    """The rows that wait for one layer."""

    def __init__(self, layer: Windowed, enough: int) -> None:
        self.layer, self.enough, self.started = layer, enough, False
        self.waiting: list[Features] = []

    def passed(self, band: Features | None, last: bool) -> Features | None:
        """The layer's output, once enough rows have come."""
        layer = self.layer
        if band is not None:
            if last and not self.started:
                return layer(band, layer.padding)
            self.waiting += [band] if self.started else [self._edge(band), band]
            self.started = True
        if last:
            self.waiting.append(self._edge(self.waiting[0]))
        rows = layer.length(sum(each.shape[1] for each in self.waiting), padding=0)
        rows -= 0 if last else rows % TILE
        if rows < 1 or not (last or sum(each[0].numel() for each in self.waiting) >= self.enough):
            return None
        values = torch.cat(self.waiting, 1)
        self.waiting = [values[:, rows * layer.stride :].clone()]
        return layer(values[:, : (rows - 1) * layer.stride + layer.size], 0)

    def _edge(self, band: Features) -> Features:
        return band.new_zeros(len(band), self.layer.padding, *band.shape[2:])


def in_bands(
    stages: Sequence[Sequence[Windowed]],
    pixels: Iterator[Features],
    height: int,
    enough: int,
    dtype: torch.dtype,
) -> Iterator[tuple[int, Features]]:
    """Bands of each stage's output, with its number, in an order that only the size decides."""
    queues = [[_Queue(layer, enough) for layer in stage] for stage in stages]
    queues[0][0].enough = 0  # The pixels come in bands that give enough features.
    for rows in pixels:
        height -= rows.shape[1]
        band: Features | None = rows
        for number, stage in enumerate(queues):
            for queue in stage:
                band = queue.passed(band, last=not height)
                # Only after the first layer: bfloat16 would round pixels by up to half a level.
                band = None if band is None else band.to(dtype)
            if band is not None:
                yield number, band


def values_in_a_band(device: torch.device) -> int:
    return VALUES_IN_A_BAND.get(device.type, VALUES_IN_A_BAND["other"])
