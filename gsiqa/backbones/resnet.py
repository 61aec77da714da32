"""A timm ResNet as four feature maps."""

from typing import Any

import torch
from jaxtyping import Float
from timm.models.resnet import BasicBlock, Bottleneck, ResNet
from torch import Tensor

from gsiqa.backbones.base import TimmBackbone
from gsiqa.backbones.folding import fold_norm
from gsiqa.errors import GsiqaError


class ResNetStages(TimmBackbone):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not isinstance(self.model, ResNet):
            raise GsiqaError(f"This network needs a ResNet backbone, which {name} is not.")
        stages: list[Any] = self.model.feature_info
        self.stem_width, *self.widths = (int(info["num_chs"]) for info in stages)
        self.to(memory_format=torch.channels_last)

    def forward(
        self, images: Float[Tensor, "batch 3 height width"], with_stem: bool = False
    ) -> list[Tensor]:
        """The outputs of stages 1 to 4, at strides 4 to 32. The stem's is at stride 4 too."""
        net, images = self.model, images.contiguous(memory_format=torch.channels_last)
        maps = [net.maxpool(net.act1(net.bn1(net.conv1(images))))]
        for stage in (net.layer1, net.layer2, net.layer3, net.layer4):
            maps.append(stage(maps[-1]))
        return maps if with_stem else maps[1:]

    def fold(self) -> None:
        for block in list(self.modules()):
            if isinstance(block, ResNet | BasicBlock | Bottleneck):
                for number in "123":
                    fold_norm(block, f"conv{number}", f"bn{number}")
                fold_norm(getattr(block, "downsample", None), "0", "1")


def mean_and_deviation(maps: Float[Tensor, "batch c h w"]) -> Float[Tensor, "batch 2*c"]:
    """Each channel's spatial mean, then its sample deviation."""
    values = maps.float().flatten(2)
    mean = values.mean(2, keepdim=True)
    # A norm has a defined gradient at zero, which a channel that a ReLU has closed reaches.
    spread = torch.linalg.vector_norm(values - mean, dim=2) / max(1, values.shape[2] - 1) ** 0.5
    return torch.cat([mean.squeeze(2), spread], dim=1)
