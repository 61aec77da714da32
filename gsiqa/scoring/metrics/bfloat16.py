"""When VGG may run in bfloat16, and how its kernels are rounded for that.

Its eight bits suffice where rounding errors differ from place to place, and so average out. They
do not in a small picture, or in one that is nearly all of one colour.
"""

import torch
from jaxtyping import Float
from torch import Tensor

FEWEST_PIXELS = 200 * 200
LEAST_CONTRAST = 12 / 255


def errors_average_out(render: Tensor, reference: Tensor) -> bool:
    if render[0, 0].numel() < FEWEST_PIXELS:
        return False
    samples = (each.detach()[..., ::7, ::7] for each in (render, reference))
    return all(each.std((2, 3)).amax(1).min() >= LEAST_CONTRAST for each in samples)


def rounded_kernels(weight: Float[Tensor, "outputs inputs y x"]) -> Tensor:
    """Neighbouring features are alike, so what counts most is each kernel's sum. Its smallest tap,
    which has the finest steps, takes up what the others lose."""
    taps = weight.flatten(2)
    rounded = taps.bfloat16().float()
    smallest = taps.abs().argmin(2, keepdim=True)
    rounded.scatter_add_(2, smallest, (taps - rounded).sum(2, keepdim=True))
    return rounded.view(weight.shape).to(torch.bfloat16, memory_format=torch.channels_last)
