"""A sampler's views for a loss: differentiable, and with every pixel in one of them."""

import numpy as np
import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.media.base import InMemory, Preparation
from gsiqa.metrics.base import Picture
from gsiqa.samplers.base import Sampler
from gsiqa.samplers.crop_sets import CropSets
from gsiqa.samplers.crops import SMALLEST_WHOLE, Crops
from gsiqa.samplers.multiscale import PATCH, Multiscale
from gsiqa.samplers.whole_frames import WholeFrames

Image = Float[Tensor, "1 3 height width"]
Views = dict[str, Tensor]


def covers(sampler: Sampler) -> bool:
    return type(sampler) in (Crops, CropSets, Multiscale, WholeFrames)


def covering_views(sampler: Sampler, preparation: Preparation, pixels: Tensor) -> Views:
    """`pixels` has the reference's channels behind the render's, if the sampler uses one."""
    pictures = Picture(pixels.unflatten(0, (-1, 3))).normalised(sampler.mean, sampler.std)
    image = pictures.flatten(0, 1)[None]
    image = _resized(image, preparation.size_of(*image.shape[-2:]), "bicubic")
    if isinstance(sampler, WholeFrames):
        return {"frames": image[:, :, None]}
    if isinstance(sampler, Multiscale):
        return _patches(sampler, image)
    if isinstance(sampler, CropSets):
        image = _with_short_side(image, min(sampler.largest_short_side, *image.shape[-2:]))
        return {"crop_sets": _tiles(image, sampler.size).movedim(1, 0)[None]}
    assert isinstance(sampler, Crops)
    image = _with_short_side(image, sampler.short_side) if sampler.short_side else image
    if sampler.eval_crops == "whole":
        return {"crops": _at_least(image, SMALLEST_WHOLE)}
    return {"crops": _tiles(image, sampler.size)}


def _tiles(image: Image, size: int) -> Float[Tensor, "tiles 3 size size"]:
    """As few as cover the image, evenly overlapping."""
    image = _at_least(image, size)
    rows, columns = (
        np.linspace(0, side - size, -(-side // size)).round().astype(int)
        for side in image.shape[-2:]
    )
    return torch.cat([image[..., y : y + size, x : x + size] for y in rows for x in columns])


def _patches(sampler: Multiscale, image: Image) -> Views:
    sides = image.shape[-2:]
    sizes = [[max(1, round(n * (long / max(sides)))) for n in sides] for long in sampler.long_sides]
    small = [F.interpolate(image, size, mode="bicubic") for size in sorted(sizes)]
    patches = []
    for scale in (*small, image):
        lack = [-side % PATCH for side in reversed(scale.shape[-2:])]
        padded = F.pad(scale[0], [part for n in lack for part in (n // 2, n - n // 2)])
        patches.append(padded.unfold(1, PATCH, PATCH).unfold(2, PATCH, PATCH).flatten(1, 2))
    every = Multiscale(long_sides=sampler.long_sides)
    (blank,) = every.sample(InMemory([np.zeros((*sides, 3), np.uint8)]), [None])
    places = torch.from_numpy(blank["places"]).to(image.device)
    return {"patches": torch.cat(patches, dim=1)[None], "places": places}


def _at_least(image: Image, size: int) -> Image:
    for axis in (-2, -1):
        if (lack := size - image.shape[axis]) > 0:
            mirror = np.pad(
                np.arange(image.shape[axis]), (lack // 2, lack - lack // 2), "symmetric"
            )
            image = image.index_select(axis, torch.from_numpy(mirror).to(image.device))
    return image


def _with_short_side(image: Image, side: int) -> Image:
    height, width = (side * length // min(image.shape[-2:]) for length in image.shape[-2:])
    return _resized(image, (height, width), "bilinear")


def _resized(image: Image, size: tuple[int, int], mode: str) -> Image:
    same = size == image.shape[-2:]
    return image if same else F.interpolate(image, size, mode=mode, antialias=True)
