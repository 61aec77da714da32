"""Differentiable cuts for a loss, which must see every pixel in one of its views."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

type Image = Float[Tensor, "1 channels height width"]


def tiles(image: Image, size: int) -> Float[Tensor, "tiles channels size size"]:
    """As few as cover the image, evenly overlapping."""
    image = at_least(image, size)
    rows, columns = (
        np.linspace(0, side - size, -(-side // size)).round().astype(int)
        for side in image.shape[-2:]
    )
    return torch.cat([image[..., y : y + size, x : x + size] for y in rows for x in columns])


def at_least(image: Image, size: int) -> Image:
    for axis in (-2, -1):
        if (lack := size - image.shape[axis]) > 0:
            mirror = np.pad(np.arange(image.shape[axis]), halves(lack), "symmetric")
            image = image.index_select(axis, torch.from_numpy(mirror).to(image.device))
    return image


def halves(lack: int) -> tuple[int, int]:
    """The padding before and after that keeps an image in the middle."""
    return lack // 2, lack - lack // 2
