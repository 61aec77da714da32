"""A VGG's convolutions (Simonyan and Zisserman, 2015), for DBCNN, LPIPS and DISTS.

Built here, since timm's has a classifier of 120 million weights and takes seconds to import.
"""

from itertools import accumulate, pairwise

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.base import Backbone
from gsiqa.backbones.state import take_weights
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.backbones.winograd import use_winograd
from gsiqa.errors import GsiqaError, unknown

WIDTHS = (64, 128, 256, 512, 512)
_DEPTHS = {11: (1, 1, 2, 2, 2), 13: (2, 2, 2, 2, 2), 16: (2, 2, 3, 3, 3), 19: (2, 2, 4, 4, 4)}
DEPTHS = frozendict({f"vgg{n}{bn}.tv_in1k": d for n, d in _DEPTHS.items() for bn in ("", "_bn")})


class VggFeatures(Backbone):
    """Up to the ReLU after so many convolutions. VGG-16 has thirteen."""

    def __init__(self, name: str = "vgg16.tv_in1k", convolutions: int = 13) -> None:
        super().__init__()
        if name not in DEPTHS:
            raise unknown("VGG", name, DEPTHS)
        widths = [w for w, depth in zip(WIDTHS, DEPTHS[name], strict=True) for _ in range(depth)]
        if not 1 <= convolutions <= len(widths):
            raise GsiqaError(f"{name} has 1 to {len(widths)} convolutions, not {convolutions}.")
        self.name, self.width = name, widths[convolutions - 1]
        layers, ends = nn.Sequential(), set(accumulate(DEPTHS[name]))
        for number, (inputs, outputs) in enumerate(pairwise([3, *widths[:convolutions]])):
            if number in ends:
                layers.append(nn.MaxPool2d(2))
            layers.extend(convolution_block(inputs, outputs, norm="_bn" in name))
        self.model = nn.ModuleDict({"features": layers})
        self.to(memory_format=torch.channels_last)
        use_winograd(self)

    def forward(self, images: Float[Tensor, "batch 3 h w"]) -> Float[Tensor, "batch width y x"]:
        return self.model["features"](images.contiguous(memory_format=torch.channels_last))

    def load_pretrained(self, store: WeightStore) -> None:
        path = store.timm(self.name)
        take_weights(self.model, read_tensors(path), path)


def convolution_block(inputs: int, outputs: int, norm: bool, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, stride, padding=1)
    nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
    nn.init.zeros_(conv.get_parameter("bias"))
    return nn.Sequential(conv, *[nn.BatchNorm2d(outputs)] * norm, nn.ReLU(inplace=True))
