"""What a network returns."""

from collections.abc import Callable
from dataclasses import dataclass, field

from jaxtyping import Float
from torch import Tensor


@dataclass(frozen=True)
class Output:
    score: Float[Tensor, " batch"]
    parts: dict[str, Float[Tensor, " batch"]] = field(default_factory=dict)
    """The scores of the network's branches, where it has several."""
    for_loss: dict[str, Float[Tensor, " batch"]] = field(default_factory=dict)
    """Further values of each view, which a loss needs and which are never reported."""

    def mapped(self, change: Callable[[Tensor], Tensor]) -> Output:
        parts = {name: change(values) for name, values in self.parts.items()}
        for_loss = {name: change(values) for name, values in self.for_loss.items()}
        return Output(change(self.score), parts, for_loss)
