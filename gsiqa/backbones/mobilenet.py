"""A timm MobileNetV3 or EfficientNet as the outputs of its stem and stages."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from jaxtyping import Float
from timm.layers import BatchNormAct2d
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
        for place, norm in list(self.named_modules()):
            if isinstance(norm, BatchNormAct2d):
                self.set_submodule(place, FixedNorm(norm))
        self.to(memory_format=torch.channels_last)
        with torch.no_grad():
            shapes = [maps.shape for maps in self(torch.zeros(1, 3, 32, 32))]
        self.widths, self.strides = [s[1] for s in shapes], [32 // s[2] for s in shapes]

    def forward(self, images: Float[Tensor, "batch 3 height width"]) -> Iterator[Tensor]:
        pixels = images.contiguous(memory_format=torch.channels_last)
        yield (maps := self.model.bn1(self.model.conv_stem(pixels)))
        for stage in self.model.blocks:
            yield (maps := stage(maps))

    def fold(self) -> None:
        for parent in list(self.model.modules()):
            children: list[tuple[str, Any]] = list(parent.named_children())
            for (conv_name, conv), (norm_name, norm) in pairwise(children):
                if isinstance(conv, nn.Conv2d) and type(norm) is FixedNorm:
                    setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))  # type: ignore[arg-type]
                    setattr(parent, norm_name, norm.act)


class FixedNorm(nn.Module):
    """timm's norm and its activation, with statistics that never move.

    It is no BatchNorm to torch, whose SyncBatchNorm would replace it and drop the activation.
    """

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, norm: BatchNormAct2d) -> None:
        super().__init__()
        self.weight, self.bias, self.eps, self.act = norm.weight, norm.bias, norm.eps, norm.act
        for name, buffer in norm.named_buffers():
            self.register_buffer(name, buffer)

    def forward(self, maps: Tensor) -> Tensor:
        statistics = self.running_mean, self.running_var
        return self.act(F.batch_norm(maps, *statistics, self.weight, self.bias, eps=self.eps))
