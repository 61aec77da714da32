"""VGG-16 and AlexNet, stage by stage, and the layers that LPIPS and DISTS learned on them.

Not `backbones.vgg`, which trains: frozen, planar layers can use NNPACK, whose Winograd is half as
fast again as ours but trains no weights, and they spare a metric the import of timm.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import GsiqaError
from gsiqa.scoring.metrics.base import Picture

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
ALEXNET_URL = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"
VALUES_IN_A_BAND = 2**24
MOST_PIXELS = 20_000_000
"""VGG's features take about a gigabyte for each megapixel."""

type Pool = Callable[[Tensor], Tensor]


class Layer(nn.Module):
    """A convolution and its ReLU."""

    weight: Tensor
    bias: Tensor

    def __init__(self, state: Any, index: int, stride: int = 1, padding: int = 1) -> None:
        super().__init__()
        for name in ("weight", "bias"):
            self.register_buffer(name, state[f"features.{index}.{name}"].float().clone())
        self.stride, self.padding = stride, padding

    def forward(self, values: Tensor) -> Tensor:
        if self._suits_winograd(values):
            return _Winograd.apply(values, self.weight, self.bias).relu_()
        return F.conv2d(values, self.weight, self.bias, self.stride, self.padding).relu_()

    def _suits_winograd(self, values: Tensor) -> bool:
        wide = self.weight.shape[1] >= 64 and self.weight.shape[-1] == 3
        large = min(values.shape[-2:]) >= 24
        plain = values.is_cpu and len(values) == 1
        return wide and large and plain and torch.backends.nnpack.is_available()


class _Winograd(torch.autograd.Function):
    """NNPACK's 3×3 convolution, two to three times as fast as the one that torch would choose."""

    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.weight = weight
        return torch.ops.aten._nnpack_spatial_convolution(values, weight, bias, [1, 1])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        turned = context.weight.flip(2, 3).transpose(0, 1).contiguous()
        return _Winograd.apply(gradient.contiguous(), turned, None), None, None


class Stage(nn.Sequential):
    """On a CPU a large picture goes through in bands, so that only the output is ever whole."""

    def forward(self, values: Tensor) -> Tensor:
        layers: list[Any] = list(self)
        channels, (height, width) = len(layers[-1].bias), values.shape[-2:]
        rows, margin = max(64, VALUES_IN_A_BAND // (channels * width)), len(self)
        keeps_size = all(layer.stride == layer.padding == 1 for layer in layers)
        if rows >= height or not (keeps_size and values.is_cpu) or values.requires_grad:
            return super().forward(values)
        whole = values.new_empty(len(values), channels, height, width)
        for top in range(0, height, rows):
            start = max(0, top - margin)
            band = super().forward(values[:, :, start : top + rows + margin].contiguous())
            whole[:, :, top : top + rows] = band[:, :, top - start :][:, :, :rows]
        return whole


class Trunk(nn.Module):
    def __init__(self, stages: list[list[Layer]], pools: list[Pool]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Stage(*layers) for layers in stages)
        self.pools = pools

    def forward(self, picture: Picture, pool: Pool | None = None) -> Iterator[Tensor]:
        """Each stage's output. The first comes before any pooling, so LPIPS and DISTS share it."""
        values = picture.once(self._first)
        yield values
        for stage, own_pool in zip(self.stages[1:], self.pools, strict=True):
            values = stage((pool or own_pool)(values))
            yield values

    def _first(self, picture: Picture) -> Tensor:
        if picture.rgb[0, 0].numel() > MOST_PIXELS:
            raise GsiqaError(
                f"it takes {MOST_PIXELS // 10**6} megapixels at most; dists_256 takes any"
            )
        return self.stages[0](picture.normalised(MEAN, STD))


_in_use: WeakValueDictionary[tuple[Path, torch.device], Trunk] = WeakValueDictionary()


def vgg(weights: WeightStore, device: torch.device) -> Trunk:
    """One instance for all the metrics on a device."""
    path = weights.timm("vgg16.tv_in1k")
    if (trunk := _in_use.get((path, device))) is None:
        indices = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
        layer = _layers_of(path)
        trunk = Trunk([[layer(index) for index in stage] for stage in indices], [_halved] * 4)
        _in_use[path, device] = trunk.to(device)
    return trunk


def alexnet(weights: WeightStore) -> Trunk:
    layer = _layers_of(weights.url("alexnet", ALEXNET_URL))
    stages = [[layer(0, 4, 2)], [layer(3, 1, 2)], [layer(6)], [layer(8)], [layer(10)]]
    pool = partial(F.max_pool2d, kernel_size=3, stride=2)
    return Trunk(stages, [pool, pool, nn.Identity(), nn.Identity()])


def learned_weights(file: str) -> dict[str, Tensor]:
    """The authors' own files, which torchmetrics ships. Importing it would take seconds."""
    package = find_spec("torchmetrics")
    assert package is not None and package.origin is not None
    return read_tensors(Path(package.origin).parent / "functional" / "image" / file)


def _layers_of(path: Path) -> Callable[..., Layer]:
    state = read_tensors(path)
    if "features.10.weight" not in state:
        raise GsiqaError(f"{path} does not hold a network with torchvision's layer names.")
    return partial(Layer, state)


def _halved(values: Tensor) -> Tensor:
    """2×2 max pooling. torch's own is several times slower on planar features."""
    height, width = (side - side % 2 for side in values.shape[-2:])
    rows = torch.maximum(values[..., 0:height:2, :width], values[..., 1:height:2, :width])
    return torch.maximum(rows[..., 0::2], rows[..., 1::2])
