"""A moving average of the weights."""

import torch
from torch import nn


@torch.no_grad()
def update_average(average: nn.Module, network: nn.Module, decay: float, step: int) -> None:
    """Move the average after optimiser step `step`, counted from 1.

    The decay grows with the step. A constant 0.999 would leave a 1,000-step run 37% untrained.
    """
    decay = min(decay, step / (step + 9))
    torch._foreach_lerp_(list(average.parameters()), list(network.parameters()), 1 - decay)
    if buffers := list(network.buffers()):
        torch._foreach_copy_(list(average.buffers()), buffers)
