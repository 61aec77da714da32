"""The optimiser and its schedule."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
lazy from torch import nn
lazy from torch.optim import SGD, Adam, AdamW, Optimizer
lazy from torch.optim.lr_scheduler import LambdaLR

lazy from gsiqa.backbones.base import backbones_of

type Name = Literal["adam", "adamw", "sgd"]


@dataclass(frozen=True)
class Optim:
    name: Name = "adamw"
    lr: PositiveFloat = 1e-3
    backbone_lr: NonNegativeFloat | None = None
    """Defaults to `lr`."""
    weight_decay: NonNegativeFloat = 0.0
    warmup_epochs: NonNegativeFloat = 0.0
    schedule: Literal["constant", "cosine", "steps"] = "constant"
    cosine_epochs: PositiveFloat | None = None
    """From the top of the cosine to its bottom. Defaults to all that follows the warm-up."""
    decay: PositiveFloat = 0.1
    decay_epochs: PositiveInt | tuple[int, ...] = ()
    """For `steps`: the epochs after which to decay, or one number for every so many."""
    decay_backbone: bool = True
    head_only_epochs: NonNegativeInt = 0
    head_only_name: Name | None = None
    head_only_lr: PositiveFloat | None = None
    """Either gives those epochs an optimiser of their own, at a constant rate. The main one and
    its schedule then start after them."""
    averaging: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The decay of a moving average of the weights, which is then what is validated and saved."""
    patience: PositiveInt | None = None
    """Stop after this many validations without a better SRCC."""

    @property
    def first_phase_epochs(self) -> int:
        return self.head_only_epochs if self.head_only_name or self.head_only_lr else 0

    def first_phase(self) -> Optim:
        name, lr = self.head_only_name or self.name, self.head_only_lr or self.lr
        return Optim(name, lr, weight_decay=self.weight_decay)

    def build(
        self, network: nn.Module, steps_per_epoch: int, total_steps: float, fused: bool = True
    ) -> tuple[Optimizer, LambdaLR]:
        slow_modules = backbones_of(network) + getattr(network, "at_backbone_rate", list)()
        slow = {id(weight) for module in slow_modules for weight in module.parameters()}
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        backbone_lr = self.lr if self.backbone_lr is None else self.backbone_lr
        groups = [
            {"params": [w for w in weights if id(w) not in slow], "lr": self.lr},
            {"params": [w for w in weights if id(w) in slow], "lr": backbone_lr},
        ]
        fused = fused and self.name != "sgd"  # Fused, it cannot take in weights that start late.
        kinds: dict[str, Any] = {"adam": Adam, "adamw": AdamW, "sgd": partial(SGD, momentum=0.9)}
        optimizer = kinds[self.name](groups, weight_decay=self.weight_decay, fused=fused or None)

        def factor(step: int, decays: bool = True) -> float:
            warm = min(1.0, (step + 1) / max(1.0, self.warmup_epochs * steps_per_epoch))
            epochs = step / steps_per_epoch
            return warm * (self._decayed(epochs, total_steps / steps_per_epoch) if decays else 1)

        return optimizer, LambdaLR(optimizer, [factor, lambda s: factor(s, self.decay_backbone)])

    def _decayed(self, epochs: float, total_epochs: float) -> float:
        if self.schedule == "cosine":
            span = self.cosine_epochs or max(total_epochs - self.warmup_epochs, 1e-9)
            return 0.5 + 0.5 * math.cos(math.pi * max(0.0, epochs - self.warmup_epochs) / span)
        if self.schedule == "constant":
            return 1.0
        if isinstance(self.decay_epochs, int):
            return self.decay ** (epochs // self.decay_epochs)
        return self.decay ** sum(epochs >= epoch for epoch in self.decay_epochs)
