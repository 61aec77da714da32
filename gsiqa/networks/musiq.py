"""MUSIQ (Ke et al., 2021): one transformer over the patches of an image at three sizes."""

from typing import Annotated, Literal

import torch
from jaxtyping import Float, Int
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from gsiqa.backbones.musiq_encoder import MusiqEncoder, from_port
from gsiqa.backbones.state import State, renamed
from gsiqa.output import Output
from gsiqa.samplers.multiscale import GRID, PATCH, SCALES


class Musiq(nn.Module):
    def __init__(
        self,
        backbone: Literal["musiq_imagenet_pretrain"] = "musiq_imagenet_pretrain",
        stem: Annotated[int, Field(gt=0, multiple_of=8)] = 64,
        width: PositiveInt = 384,
        layers: PositiveInt = 14,
        heads: PositiveInt = 6,
    ) -> None:
        super().__init__()
        self.encoder = MusiqEncoder(PATCH, GRID, SCALES, stem, width, layers, heads)
        self.head = nn.Linear(width, 1)

    def forward(
        self,
        patches: Float[Tensor, "batch 3 tokens patch patch"],
        places: Int[Tensor, "batch tokens 3"],
    ) -> Output:
        summary = self.encoder(patches, places)
        with torch.autocast(patches.device.type, enabled=False):
            return Output(self.head(summary.float()).squeeze(1))

    def from_authors(self, state: State) -> State:
        return renamed(from_port(state), {r"^(?!head\.)": "encoder."})
