"""The convolutions of a timm VGG."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.base import TimmBackbone
from gsiqa.backbones.winograd import use_winograd
from gsiqa.errors import GsiqaError


class VggFeatures(TimmBackbone):
    """Up to the ReLU after so many convolutions. VGG-16 has thirteen."""

    def __init__(self, name: str, convolutions: int) -> None:
        if not name.startswith("vgg"):
            raise GsiqaError(f"This network needs a VGG backbone, which {name} is not.")
        # Without memory at first: the classifier, which is dropped, has 120 million weights.
        with torch.device("meta"):
            super().__init__(name)
        layers = self.model.features
        ends = [place + 1 for place, layer in enumerate(layers) if isinstance(layer, nn.ReLU)]
        if not 1 <= convolutions <= len(ends):
            raise GsiqaError(f"{name} has 1 to {len(ends)} convolutions, not {convolutions}.")
        self.model = nn.ModuleDict({"features": layers[: ends[convolutions - 1]]})
        for layer in self.model.to_empty(device="cpu").features:
            if isinstance(layer, nn.Conv2d):
                start_convolution(layer)
                self.width = layer.out_channels
            elif isinstance(layer, nn.BatchNorm2d):
                layer.reset_parameters()
        self.to(memory_format=torch.channels_last)
        use_winograd(self)

    def forward(self, images: Float[Tensor, "batch 3 h w"]) -> Float[Tensor, "batch width y x"]:
        return self.model.features(images.contiguous(memory_format=torch.channels_last))


def start_convolution(conv: nn.Conv2d) -> None:
    nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
    if conv.bias is not None:
        nn.init.zeros_(conv.bias)
