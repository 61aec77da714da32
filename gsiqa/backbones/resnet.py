"""A timm ResNet as four feature maps."""

from typing import Any

import torch
from jaxtyping import Float
from timm.models.resnet import BasicBlock, Bottleneck, ResNet
from torch import Tensor

from gsiqa.backbones.base import TimmBackbone
from gsiqa.backbones.folding import fold_norm
from gsiqa.backbones.pieces import in_pieces
from gsiqa.backbones.winograd import use_winograd
from gsiqa.errors import GsiqaError

PIXELS_A_THREAD = tuple(crops * 224**2 for crops in (1, 1, 2, 8, 32))
"""Of the input, for the stem and each stage. Later ones have smaller maps and more weights."""


class ResNetStages(TimmBackbone):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not isinstance(self.model, ResNet):
            raise GsiqaError(f"This network needs a ResNet backbone, which {name} is not.")
        stages: list[Any] = self.model.feature_info
        self.stem_width, *self.widths = (int(info["num_chs"]) for info in stages)
        self.to(memory_format=torch.channels_last)
        use_winograd(self)

    def forward(
        self, images: Float[Tensor, "batch 3 height width"], with_stem: bool = False
    ) -> list[Tensor]:
        """The outputs of stages 1 to 4, at strides 4 to 32. The stem's is at stride 4 too."""
        net, images = self.model, images.contiguous(memory_format=torch.channels_last)
        area = images.shape[2] * images.shape[3]
        maps = [images]
        stages = (self._stem, net.layer1, net.layer2, net.layer3, net.layer4)
        for stage, pixels in zip(stages, PIXELS_A_THREAD, strict=True):
            # In training, BatchNorm must see the whole batch.
            x = maps[-1]
            maps.append(stage(x) if self.training else in_pieces(stage, x, pixels / area))
        return maps[1 if with_stem else 2 :]

    def _stem(self, images: Tensor) -> Tensor:
        return self.model.maxpool(self.model.act1(self.model.bn1(self.model.conv1(images))))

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
