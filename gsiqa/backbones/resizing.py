"""Antialiased resizing whose gradient a GPU computes deterministically."""

from functools import lru_cache

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

type Images = Float[Tensor, "batch channels height width"]


def resized(images: Images, size: tuple[int, int], mode: str = "bilinear") -> Images:
    if size == images.shape[-2:]:
        return images
    if images.is_cpu or not images.requires_grad:
        return F.interpolate(images, size, mode=mode, antialias=True)
    return by_products(images, size, mode)


def by_products(images: Images, size: tuple[int, int], mode: str) -> Images:
    rows, columns = (_taps(images.shape[at], size[at], mode, images.device) for at in (-2, -1))
    return rows @ images @ columns.T


@lru_cache(32)
def _taps(old: int, new: int, mode: str, device: torch.device) -> Float[Tensor, "new old"]:
    identity = torch.eye(old, device=device)[None, None]
    return F.interpolate(identity, (new, old), mode=mode, antialias=True)[0, 0]
