"""A timm ConvNeXt as four feature maps."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.base import TimmBackbone


class ConvNextStages(TimmBackbone):
    """Shorter stages keep the first blocks of each, and their pretrained weights."""

    def __init__(self, name: str, depths: Sequence[int] | None = None) -> None:
        super().__init__(name, **({"depths": tuple(depths)} if depths else {}))
        self.model.head = nn.Identity()
        self.widths: list[int] = [info["num_chs"] for info in self.model.feature_info]
        self.stem_width = self.widths[0]
        self.to(memory_format=torch.channels_last)

    def forward(
        self, images: Float[Tensor, "batch 3 height width"], with_stem: bool = False
    ) -> list[Tensor]:
        """As `ResNetStages` gives them."""
        maps = [self.model.stem(images.contiguous(memory_format=torch.channels_last))]
        for stage in self.model.stages:
            maps.append(stage(maps[-1]))
        return maps if with_stem else maps[1:]
