"""The part of a network that is never trained, whose features can therefore be kept."""

from collections.abc import Callable
from typing import Any

from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.base import Backbone


class Frozen(nn.Module):
    """A network that has one as its `frozen` gets `features` and their `length` as views."""

    def __init__(self, backbone: Backbone, pool: Callable[[Any], Tensor]) -> None:
        super().__init__()
        self.backbone, self.pool = backbone.requires_grad_(False).eval(), pool

    def train(self, mode: bool = True) -> Frozen:
        return super().train(False)

    def forward(self, inputs: Tensor) -> Float[Tensor, "batch width"]:
        return self.pool(self.backbone(inputs))
