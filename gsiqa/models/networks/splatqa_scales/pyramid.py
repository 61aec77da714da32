"""A picture of any size as maps of fixed sizes: bands of its pixels, and a backbone's stages."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.mobilenet import MobileStages
from gsiqa.backbones.resizing import resized

type Images = Float[Tensor, "batch 3 height width"]
"""Normalised by ImageNet's means and deviations."""
type Maps = Float[Tensor, "batch channels height width"]

BLOCKS, MOST_BLOCKS = 8, 128
"""Along the shorter side, and in all. The backbone sees a block as 32 pixels."""
BANDS = (1, 3, 3, 3, 3, 3)
"""Their channels: luma at 128 pixels a block, colour at 64, 32, 16 and 8, and what is left."""
BAND_WINDOW = 4
TO_YUV = ((0.299, 0.587, 0.114), (-0.169, -0.331, 0.5), (0.5, -0.419, -0.081))
FAINT_FEATURE, FAINT_PIXEL = 1e-4, 4e-4
"""Variances that count as nothing. The second is about one level of 255, squared."""


class Stage(NamedTuple):
    maps: Maps
    mean: Float[Tensor, "batch channels 1 1"]
    square: Maps
    """The mean square in each window."""
    window: int
    faint: float
    cells: tuple[int, int]
    """The rows and columns of the quality map: two to a block."""


class Pyramid(nn.Module):
    to_yuv: Tensor

    def __init__(self, backbone: str) -> None:
        super().__init__()
        self.backbone = MobileStages(backbone)
        self.widths = [*BANDS, *self.backbone.widths]
        self.register_buffer("to_yuv", torch.tensor(TO_YUV), persistent=False)

    def forward(self, images: Images) -> Iterator[Stage]:
        rows, columns = blocks(*images.shape[-2:])

        def stage(maps: Tensor, window: int = BAND_WINDOW, faint: float = FAINT_PIXEL) -> Stage:
            mean, square = maps.mean((2, 3), keepdim=True), F.avg_pool2d(maps.square(), window)
            return Stage(maps, mean, square, window, faint, (2 * rows, 2 * columns))

        def scaled(pictures: Tensor, block: int) -> Tensor:
            return resized(pictures, (block * rows, block * columns), "bicubic")

        images = images.contiguous()
        luma = torch.einsum("c,bchw->bhw", self.to_yuv[0], images)[:, None]
        yield stage(_split(scaled(luma, 128))[0])
        halved = scaled(images, 64)
        rest = torch.einsum("oc,bchw->bohw", self.to_yuv, halved).contiguous()
        for _ in BANDS[2:]:
            band, rest = _split(rest)
            yield stage(band)
        yield stage(rest, window=2)
        stages = self.backbone(scaled(halved, 32))
        for maps, stride in zip(stages, self.backbone.strides, strict=True):
            yield stage(maps, max(1, 16 // stride), FAINT_FEATURE)


def blocks(height: int, width: int) -> tuple[int, int]:
    """Rows and columns. They follow the picture's shape, and not its size."""
    ratio = min(max(width / height, height / width), MOST_BLOCKS)
    short = min(BLOCKS, round((MOST_BLOCKS / ratio) ** 0.5))
    long = round(short * ratio)
    return (short, long) if height <= width else (long, short)


def _split(images: Tensor) -> tuple[Tensor, Tensor]:
    """One step of a Laplacian pyramid: the finest detail, and the rest at half the size."""
    rest = F.avg_pool2d(images, 2)
    return images - F.interpolate(rest, scale_factor=2, mode="bilinear"), rest
