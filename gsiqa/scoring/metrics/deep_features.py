"""VGG-16 and AlexNet, stage by stage, and the layers that LPIPS and DISTS learned on them."""

from collections import deque
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from weakref import WeakValueDictionary

import torch
from torch import Tensor, nn

from gsiqa.backbones.state import take_weights
from gsiqa.backbones.vgg import VggFeatures
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import GsiqaError
from gsiqa.runtime.hardware import Precision, has_bfloat16
from gsiqa.scoring.metrics.bands import in_bands, values_in_a_band
from gsiqa.scoring.metrics.base import Picture, constant
from gsiqa.scoring.metrics.bfloat16 import errors_average_out
from gsiqa.scoring.metrics.layers import Convolution, Features, MaxPooling, Windowed

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
ALEXNET_URL = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"
VALUES_IN_A_PIECE = 2**17
MOST_PIXELS, LONGEST_SIDE = 20_000_000, 20_000
"""Memory grows with both: it holds the pixels, and a few rows of each layer."""


class DeepFeatures(nn.Module):
    def __init__(
        self,
        stages: Sequence[Sequence[Windowed]],
        precision: Precision = "32-true",
        mean: tuple[float, ...] = MEAN,
        std: tuple[float, ...] = STD,
    ) -> None:
        super().__init__()
        self.stages, self.mean, self.std = [list(stage) for stage in stages], mean, std
        self.precision = precision
        self.layers = nn.ModuleList(layer for stage in stages for layer in stage)

    def forward(
        self, picture: Picture, dtype: torch.dtype, depth: int = 5
    ) -> Iterator[tuple[int, Features]]:
        """Bands of the first stages' outputs, each with its stage's number."""
        rgb, enough = picture.rgb, values_in_a_band(picture.rgb.device)
        height, width = rgb.shape[-2:]
        mean, std = (constant(each, rgb.device) for each in (self.mean, self.std))
        rows = -(-enough * self.stages[0][0].stride ** 2 // (64 * width))
        pixels = (((band - mean) / std).contiguous() for band in rgb.movedim(1, 3).split(rows, 1))
        return in_bands(self.stages[:depth], pixels, height, enough, dtype)

    def paired(
        self, render: Picture, reference: Picture
    ) -> Iterator[tuple[int, Features, Features]]:
        """The same pieces of both pictures' features, in float32, each with its stage's number."""
        height, width = render.rgb.shape[-2:]
        if height * width > MOST_PIXELS or max(height, width) > LONGEST_SIDE:
            raise GsiqaError(
                f"it takes {MOST_PIXELS // 10**6} megapixels and {LONGEST_SIDE:,} pixels a side "
                "at most; dists_256 shrinks a picture first"
            )
        dtype = self._dtype(render, reference)
        others = self._of_reference(reference, dtype)
        for (stage, own), other in zip(self(render, dtype), others, strict=True):
            yield from ((stage, *pieces) for pieces in in_pieces(own, other))

    def sizes(self, picture: Picture) -> list[list[int]]:
        """The rows and columns of each stage's output."""
        sides, sizes = list(picture.rgb.shape[2:]), []
        for stage in self.stages:
            for layer in stage:
                sides = [layer.length(side, layer.padding) for side in sides]
            sizes.append(sides)
        return sizes

    def _dtype(self, render: Picture, reference: Picture) -> torch.dtype:
        """A GPU is fast enough in float32, and the squares of features overflow float16."""
        rgb = render.rgb
        if self.precision == "auto" and rgb.is_cpu and has_bfloat16(rgb.device):
            return torch.bfloat16 if errors_average_out(rgb, reference.rgb) else torch.float32
        return torch.bfloat16 if self.precision == "bf16-mixed" else torch.float32

    def _of_reference(self, reference: Picture, dtype: torch.dtype) -> Iterator[Features]:
        depth, kept = reference.once(self._kept, dtype)
        fresh = (band for _, band in (self(reference, dtype, depth) if depth else ()))
        return (next(fresh) if band is None else band for band in kept) if kept else fresh

    def _kept(self, reference: Picture, dtype: torch.dtype) -> tuple[int, list[Features | None]]:
        """As many of the last stages as it has room for: they hold the least, and cost the most.

        The number of stages that are left out, and every band, with None in place of theirs.
        """
        sizes = deque(count * dtype.itemsize for count in self._counts(reference))
        while sum(sizes) > reference.room:
            sizes.popleft()
        reference.room -= sum(sizes)
        depth = len(self.stages) - len(sizes)
        bands = self(reference, dtype) if sizes else ()
        return depth, [band if stage >= depth else None for stage, band in bands]

    def _counts(self, picture: Picture) -> Iterator[int]:
        for stage, (rows, columns) in zip(self.stages, self.sizes(picture), strict=True):
            yield len(picture.rgb) * rows * columns * len(stage[-1].get_buffer("bias"))


_in_use: WeakValueDictionary[tuple[Path, torch.device, int], Convolution] = WeakValueDictionary()


def vgg(weights: WeightStore, device: torch.device, pooling: Windowed) -> list[list[Windowed]]:
    """All the metrics on a device share its convolutions."""
    keys = [(weights.timm("vgg16.tv_in1k"), device, number) for number in range(13)]
    layers = [layer for key in keys if (layer := _in_use.get(key))]
    if len(layers) < len(keys):
        (backbone := VggFeatures()).load_pretrained(weights)
        layers = [Convolution(each) for each in backbone.modules() if isinstance(each, nn.Conv2d)]
        _in_use.update(zip(keys, layers, strict=True))
    return [[*layers[:2]], *([pooling, *layers[a:b]] for a, b in pairwise((2, 4, 7, 10, 13)))]


def alexnet(weights: WeightStore) -> list[list[Windowed]]:
    layers = {
        "0": nn.Conv2d(3, 64, 11, stride=4, padding=2),
        "3": nn.Conv2d(64, 192, 5, padding=2),
        "6": nn.Conv2d(192, 384, 3, padding=1),
        "8": nn.Conv2d(384, 256, 3, padding=1),
        "10": nn.Conv2d(256, 256, 3, padding=1),
    }
    path = weights.url("alexnet", ALEXNET_URL)
    take_weights(nn.ModuleDict({"features": nn.ModuleDict(layers)}), read_tensors(path), path)
    pooled = ("3", "6")
    return [[*[MaxPooling(3)] * (n in pooled), Convolution(layer)] for n, layer in layers.items()]


def learned_weights(file: str) -> dict[str, Tensor]:
    """The authors' own files, which torchmetrics ships. Importing it would take seconds."""
    package = find_spec("torchmetrics")
    assert package is not None and package.origin is not None
    return read_tensors(Path(package.origin).parent / "functional" / "image" / file)


def in_pieces(own: Features, other: Features) -> Iterator[tuple[Features, Features]]:
    """Cut alike and in float32, to stay in a CPU's cache. A GPU does better with them whole."""
    step = max(1, VALUES_IN_A_PIECE // own[0, 0].numel()) if own.is_cpu else own.shape[1]
    for a, b in zip(own.split(step, 1), other.split(step, 1), strict=True):
        yield a.float(), b.float()
