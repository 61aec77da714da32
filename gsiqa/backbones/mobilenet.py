"""A timm MobileNetV3 or EfficientNet as the outputs of its stem and stages."""

from collections.abc import Iterator
from itertools import pairwise

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from gsiqa.backbones.base import TimmBackbone
from gsiqa.errors import GsiqaError


class MobileStages(TimmBackbone):
    """Its norms keep their pretrained statistics, so a picture's features are its own alone."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        whole = self.model
        if not hasattr(whole, "conv_stem"):
            raise GsiqaError(f"This network needs a MobileNetV3 or an EfficientNet, not {name}.")
        # MobileNetV3's last "stage" only widens the features for its classifier.
        stages = [stage for stage in whole.blocks if type(stage[0]).__name__ != "ConvBnAct"]
        parts = {"conv_stem": whole.conv_stem, "bn1": whole.bn1, "blocks": nn.Sequential(*stages)}
        self.model = nn.ModuleDict(parts)
        self.to(memory_format=torch.channels_last).train()
        with torch.no_grad():
            shapes = [maps.shape for maps in self(torch.zeros(1, 3, 32, 32))]
        self.widths, self.strides = [s[1] for s in shapes], [32 // s[2] for s in shapes]

    def train(self, mode: bool = True) -> MobileStages:
        self.training = mode
        self.model.eval()
        return self

    def forward(self, images: Float[Tensor, "batch 3 height width"]) -> Iterator[Tensor]:
        pixels = images.contiguous(memory_format=torch.channels_last)
        yield (maps := self.model.bn1(self.model.conv_stem(pixels)))
        for stage in self.model.blocks:
            yield (maps := stage(maps))

    def fold(self) -> None:
        for parent in list(self.model.modules()):
            for (conv_name, conv), (norm_name, norm) in pairwise(list(parent.named_children())):
                if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                    setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                    # timm's norms hold their activation.
                    setattr(parent, norm_name, norm.act)
