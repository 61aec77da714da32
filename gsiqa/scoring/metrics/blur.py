"""Gaussian means over local windows."""

import numpy as np
from torch import Tensor


def gaussian(radius: int, deviation: float) -> list[float]:
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / deviation) ** 2)
    return (bell / bell.sum()).tolist()


def blurred(values: Tensor, window: list[float]) -> Tensor:
    """The mean of every whole window. Shifted sums beat a convolution of one channel."""
    for axis in (-2, -1):
        length = values.shape[axis] - len(window) + 1
        total = values.narrow(axis, 0, length) * window[0]
        for shift, weight in enumerate(window[1:], 1):
            total.add_(values.narrow(axis, shift, length), alpha=weight)
        values = total
    return values
