"""VGG-16 and AlexNet, stage by stage, and the layers that LPIPS and DISTS learned on them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from weakref import WeakValueDictionary

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.state import take_weights
from gsiqa.backbones.vgg import VggFeatures
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import GsiqaError
from gsiqa.scoring.metrics.base import Picture

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
ALEXNET_URL = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"
VALUES_IN_A_BAND, VALUES_IN_A_PIECE = 2**24, 2**18
MOST_PIXELS = 20_000_000
"""VGG's features take about a gigabyte for each megapixel."""

type Pool = Callable[[Tensor], Tensor]
type Features = Float[Tensor, "batch rows columns channels"]


class DeepFeatures(nn.Module):
    def __init__(self, stages: Sequence[nn.Module], pools: Sequence[Pool]) -> None:
        super().__init__()
        self.stages, self.pools = nn.ModuleList(stages), pools
        self.to(memory_format=torch.channels_last)

    def forward(self, picture: Picture, pool: Pool | None = None) -> Iterator[Features]:
        """Each stage's output. The first comes before any pooling, so LPIPS and DISTS share it."""
        yield by_position(values := picture.once(self._first))
        for stage, own_pool in zip(self.stages[1:], self.pools, strict=True):
            yield by_position(values := stage((pool or own_pool)(values)))

    def _first(self, picture: Picture) -> Tensor:
        if picture.rgb[0, 0].numel() > MOST_PIXELS:
            raise GsiqaError(
                f"it takes {MOST_PIXELS // 10**6} megapixels at most; dists_256 takes any"
            )
        pixels = picture.normalised(MEAN, STD)
        return self.stages[0](pixels.contiguous(memory_format=torch.channels_last))


class InBands(nn.Module):
    """On a CPU a large picture goes through in bands, so that only the output is ever whole."""

    def __init__(self, layers: nn.Sequential) -> None:
        super().__init__()
        convolutions = [layer for layer in layers if isinstance(layer, nn.Conv2d)]
        self.layers, self.margin = layers, len(convolutions)
        self.channels = convolutions[-1].out_channels

    def forward(self, values: Tensor) -> Tensor:
        height, width = values.shape[-2:]
        rows = max(64, VALUES_IN_A_BAND // (self.channels * width))
        if rows >= height or not values.is_cpu or values.requires_grad:
            return self.layers(values)
        whole = values.new_empty(len(values), height, width, self.channels).movedim(3, 1)
        for top in range(0, height, rows):
            start = max(0, top - self.margin)
            band = self.layers(values[:, :, start : top + rows + self.margin])
            whole[:, :, top : top + rows] = band[:, :, top - start :][:, :, :rows]
        return whole


_in_use: WeakValueDictionary[tuple[Path, torch.device], DeepFeatures] = WeakValueDictionary()


def vgg(weights: WeightStore, device: torch.device) -> DeepFeatures:
    """One instance for all the metrics on a device."""
    key = weights.timm("vgg16.tv_in1k"), device
    if (features := _in_use.get(key)) is None:
        (backbone := VggFeatures()).load_pretrained(weights)
        features = DeepFeatures(list(map(InBands, backbone.stages())), [nn.MaxPool2d(2)] * 4)
        _in_use[key] = features.to(device)
    return features


def alexnet(weights: WeightStore) -> DeepFeatures:
    layers = {
        "0": nn.Conv2d(3, 64, 11, stride=4, padding=2),
        "3": nn.Conv2d(64, 192, 5, padding=2),
        "6": nn.Conv2d(192, 384, 3, padding=1),
        "8": nn.Conv2d(384, 256, 3, padding=1),
        "10": nn.Conv2d(256, 256, 3, padding=1),
    }
    path = weights.url("alexnet", ALEXNET_URL)
    take_weights(nn.ModuleDict({"features": nn.ModuleDict(layers)}), read_tensors(path), path)
    stages = [nn.Sequential(layer, nn.ReLU(inplace=True)) for layer in layers.values()]
    pool = partial(F.max_pool2d, kernel_size=3, stride=2)
    return DeepFeatures(stages, [pool, pool, nn.Identity(), nn.Identity()])


def learned_weights(file: str) -> dict[str, Tensor]:
    """The authors' own files, which torchmetrics ships. Importing it would take seconds."""
    package = find_spec("torchmetrics")
    assert package is not None and package.origin is not None
    return read_tensors(Path(package.origin).parent / "functional" / "image" / file)


def by_position(maps: Float[Tensor, "batch channels height width"]) -> Features:
    return maps.movedim(1, 3)


def in_pieces(*features: Features) -> Iterator[tuple[Features, ...]]:
    """Cut alike, to stay in a CPU's cache. A GPU and a backward pass do better with them whole."""
    first = features[0]
    if not first.is_cpu or any(each.requires_grad for each in features):
        return iter([features])
    step = max(1, VALUES_IN_A_PIECE // first[:, 0].numel())
    return zip(*(each.split(step, 1) for each in features), strict=True)
