"""A timm vision transformer, cut off after the last block that is read."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from timm.models.vision_transformer import VisionTransformer, checkpoint_filter_fn
from torch import Tensor, nn

from gsiqa.backbones.attention import plain_is_faster
from gsiqa.backbones.base import TimmBackbone
from gsiqa.errors import GsiqaError


class VitBlocks(TimmBackbone):
    def __init__(self, name: str, image_size: int, blocks: Sequence[int]) -> None:
        if not name.startswith(("vit_", "deit")) or not blocks:
            raise GsiqaError(f"This network reads blocks of a ViT; got {name}, blocks {blocks}.")
        super().__init__(name, img_size=image_size, depth=max(blocks) + 1)
        assert isinstance(self.model, VisionTransformer)
        self.model.norm = nn.Identity()
        self.blocks = list(blocks)
        self.grid: int = self.model.patch_embed.grid_size[0]
        self.width: int = self.model.embed_dim * len(blocks)

    def adapted(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        """Resample the position embedding to our grid."""
        return checkpoint_filter_fn(state, self.model)

    def forward(self, images: Float[Tensor, "batch 3 h w"]) -> Float[Tensor, "batch width tokens"]:
        """The chosen blocks' patch tokens, joined along the channels."""
        for block in self.model.blocks:
            block.attn.fused_attn = not plain_is_faster(images)
        outputs = self.model.forward_intermediates(
            images, self.blocks, output_fmt="NLC", intermediates_only=True
        )
        return torch.cat([tokens.transpose(1, 2) for tokens in outputs], dim=1)
