"""Translate other projects' weights to our names and shapes."""

import re
from collections.abc import Mapping
from pathlib import Path

from torch import Tensor, nn

from gsiqa.errors import GsiqaError

type State = dict[str, Tensor]

WRAPPERS = ("state_dict", "model_state_dict", "params")


def unwrapped(content: object, origin: Path) -> State:
    """The weights in a file that a training script saved."""
    if isinstance(content, dict):
        content = next((content[key] for key in WRAPPERS if key in content), content)
    if not isinstance(content, dict) or not all(isinstance(v, Tensor) for v in content.values()):
        raise GsiqaError(f"{origin} does not hold a state dict of the authors' network.")
    # DataParallel puts this before every name.
    return {name.removeprefix("module."): tensor for name, tensor in content.items()}


def take_weights(into: nn.Module, state: State, origin: Path | str) -> None:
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


def renamed(state: State, rules: Mapping[str, str | None]) -> State:
    """Apply each pattern's replacement in turn. A weight that matches a None rule is dropped."""
    result = {}
    for name, tensor in state.items():
        for pattern, replacement in rules.items():
            if replacement is not None:
                name = re.sub(pattern, replacement, name)
            elif re.search(pattern, name):
                break
        else:
            result[name] = tensor
    return result


def as_linear(state: State, pattern: str) -> State:
    """Turn the matching 1×1 convolutions into linear layers."""
    return {
        name: tensor.flatten(1) if tensor.ndim > 2 and re.search(pattern, name) else tensor
        for name, tensor in state.items()
    }


def inflated(kernel: Tensor, extent: int) -> Tensor:
    """A 2D kernel spread evenly over time, so that a still clip gives the image's response."""
    return kernel.unsqueeze(2).repeat(1, 1, extent, 1, 1) / extent
