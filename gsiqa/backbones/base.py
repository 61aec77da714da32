"""A backbone knows its own pretrained weights, so networks need no loading code."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn
lazy import timm

from gsiqa.backbones.state import take_weights
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import GsiqaError


class Backbone(nn.Module, ABC):
    """Built with random weights. Trains at `optim.backbone_lr`; rests in head-only epochs."""

    @abstractmethod
    def load_pretrained(self, store: WeightStore) -> None: ...


class TimmBackbone(Backbone):
    def __init__(self, name: str, **arguments: Any) -> None:
        super().__init__()
        self.name = name
        self.model: Any = timm.create_model(checked_timm_name(name), num_classes=0, **arguments)

    def load_pretrained(self, store: WeightStore) -> None:
        path = store.timm(self.name)
        take_weights(self.model, self.adapted(read_tensors(path)), path)

    def adapted(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        return state


def checked_timm_name(name: str) -> str:
    """Only timm's own models: `hf-hub:` and `local-dir:` would read outside configuration."""
    if name not in timm.list_pretrained():
        raise GsiqaError(
            f"The backbone {name!r} is not a timm model with its weight tag, "
            "such as resnet50.tv_in1k."
        )
    return name


def backbones_of(network: nn.Module) -> list[Backbone]:
    return [module for module in network.modules() if isinstance(module, Backbone)]
