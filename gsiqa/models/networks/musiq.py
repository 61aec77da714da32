"""MUSIQ (Ke et al., 2021): one transformer over the patches of an image at three sizes."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from pydantic import PositiveInt
from torch import Tensor, nn

from gsiqa.backbones.musiq_encoder import (
    NAME,
    MusiqEncoder,
    PatchEncoder,
    PatchTransformer,
    from_port,
)
from gsiqa.backbones.stages import Depths, four_stages
from gsiqa.backbones.state import State, renamed
from gsiqa.models.networks.heads import flat_head
from gsiqa.models.output import Output
from gsiqa.models.samplers.multiscale import GRID, PATCH, SCALES


class Musiq(nn.Module):
    autocast_parts = ("encoder",)

    def __init__(
        self,
        backbone: str = "musiq_imagenet_pretrain",
        depths: Depths = None,
        width: PositiveInt = 384,
        layers: PositiveInt = 14,
        further_scores: Sequence[str] = (),
    ) -> None:
        """A timm `backbone` encodes the patches alone, and the transformer starts at random."""
        super().__init__()
        self.further_scores = further_scores
        own = backbone == NAME
        patches = PatchEncoder(PATCH) if own else StageMeans(backbone, depths)
        encoder = MusiqEncoder if own else PatchTransformer
        self.encoder = encoder(patches, patches.features, GRID, SCALES, width, layers)
        self.head = flat_head(width, 1 + len(further_scores))

    def forward(
        self,
        patches: Float[Tensor, "batch 3 tokens patch patch"],
        places: Int[Tensor, "batch tokens 3"],
    ) -> Output:
        summary = self.encoder(patches, places)
        with torch.autocast(patches.device.type, enabled=False):
            return Output.from_columns(self.head(summary.float()), self.further_scores)

    def from_authors(self, state: State) -> State:
        return renamed(from_port(state), {r"^(?!head\.)": "encoder."})


class StageMeans(nn.Module):
    def __init__(self, backbone: str, depths: Depths) -> None:
        super().__init__()
        self.trunk = four_stages(backbone, depths)
        self.features = sum(self.trunk.widths)

    def forward(self, patches: Float[Tensor, "n 3 patch patch"]) -> Float[Tensor, "n features"]:
        means = [stage.float().mean((2, 3)) for stage in self.trunk(patches)]
        return torch.cat([nn.functional.layer_norm(mean, mean.shape[1:]) for mean in means], dim=1)
