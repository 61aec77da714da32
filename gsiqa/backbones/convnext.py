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
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Float[Tensor, "batch 3 height width"]) -> list[Tensor]:
        """The outputs of stages 1 to 4, at strides 4 to 32."""
        images = images.contiguous(memory_format=torch.channels_last)
        return self.model.forward_intermediates(images, intermediates_only=True)
