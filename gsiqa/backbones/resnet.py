"""A timm ResNet as four feature maps."""

import copy
from typing import Any

import torch
from jaxtyping import Float
from timm.models.resnet import BasicBlock, Bottleneck, ResNet
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from gsiqa.backbones.base import TimmBackbone
from gsiqa.errors import GsiqaError


class ResNetStages(TimmBackbone):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not isinstance(self.model, ResNet):
            raise GsiqaError(f"This network needs a ResNet backbone, which {name} is not.")
        stages: list[Any] = self.model.feature_info[1:]
        self.widths: list[int] = [info["num_chs"] for info in stages]
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Float[Tensor, "batch 3 height width"]) -> list[Tensor]:
        """The outputs of stages 1 to 4, at strides 4 to 32."""
        images = images.contiguous(memory_format=torch.channels_last)
        return self.model.forward_intermediates(images, [1, 2, 3, 4], intermediates_only=True)


def mean_and_deviation(maps: Float[Tensor, "batch c h w"]) -> Float[Tensor, "batch 2*c"]:
    """Each channel's spatial mean, then its sample deviation."""
    values = maps.float().flatten(2)
    mean = values.mean(2, keepdim=True)
    # A norm has a defined gradient at zero, which a channel that a ReLU has closed reaches.
    spread = torch.linalg.vector_norm(values - mean, dim=2) / max(1, values.shape[2] - 1) ** 0.5
    return torch.cat([mean.squeeze(2), spread], dim=1)


def with_norms_folded(network: nn.Module) -> nn.Module:
    """For scoring: a copy whose ResNets have each BatchNorm merged into its convolution."""
    if not any(isinstance(module, ResNetStages) for module in network.modules()):
        return network
    network = copy.deepcopy(network).eval()
    for block in list(network.modules()):
        if isinstance(block, ResNet | BasicBlock | Bottleneck):
            for number in "123":
                _fold(block, f"conv{number}", f"bn{number}")
            _fold(getattr(block, "downsample", None), "0", "1")
    return network


def _fold(parent: nn.Module | None, conv_name: str, norm_name: str) -> None:
    conv, norm = getattr(parent, conv_name, None), getattr(parent, norm_name, None)
    if type(conv) is nn.Conv2d and type(norm) is nn.BatchNorm2d:
        setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
        setattr(parent, norm_name, nn.Identity())
