"""A backbone knows its own pretrained weights, so networks need no loading code."""

from abc import ABC, abstractmethod
from typing import Any

import timm
from torch import Tensor, nn

from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import GsiqaError


class Backbone(nn.Module, ABC):
    """Built with random weights. Trains at `optim.backbone_lr`; rests in head-only epochs."""

    @abstractmethod
    def load_pretrained(self, store: WeightStore) -> None: ...

    def take_weights(self, into: nn.Module, state: dict[str, Tensor], origin: str) -> None:
        """Load every weight that `into` has. `state` may hold more, such as a classifier."""
        own = into.state_dict()
        wrong = [
            name
            for name, tensor in own.items()
            if not name.endswith("num_batches_tracked")
            and (name not in state or state[name].shape != tensor.shape)
        ]
        if wrong:
            raise GsiqaError(
                f"{origin} does not fit this backbone: {len(wrong)} weights are missing or of "
                f"another shape, such as {wrong[0]}."
            )
        into.load_state_dict({name: state.get(name, own[name]) for name in own})


class TimmBackbone(Backbone):
    def __init__(self, name: str, **arguments: Any) -> None:
        super().__init__()
        self.name = name
        self.model: Any = timm.create_model(checked_timm_name(name), num_classes=0, **arguments)

    def load_pretrained(self, store: WeightStore) -> None:
        path = store.timm(self.name)
        self.take_weights(self.model, self.adapted(read_tensors(path)), str(path))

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
