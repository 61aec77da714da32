"""Starting weights for the Video Swin: torchvision's Kinetics ones, or an image Swin's."""

import timm
from timm.models.swin_transformer import checkpoint_filter_fn
from torch import Tensor

from gsiqa.backbones.base import checked_timm_name
from gsiqa.backbones.state import State, inflated, renamed
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.backbones.window_layout import Size

KINETICS = "swin3d_t.kinetics400_v1"
KINETICS_URL = "https://download.pytorch.org/models/swin3d_t-7615ae03.pth"
TABLE = "relative_position_bias_table"


def checked_name(name: str) -> str:
    return name if name == KINETICS else checked_timm_name(name)


def pretrained(name: str, window: Size, store: WeightStore) -> State:
    if name == KINETICS:
        return from_torchvision(read_tensors(store.url(name, KINETICS_URL)), window)
    state = checkpoint_filter_fn(read_tensors(store.timm(name)), timm.create_model(name))
    return from_timm(state, window)


def from_torchvision(state: State, window: Size) -> State:
    rules: dict[str, str | None] = {r"mlp\.0": "mlp.fc1", r"mlp\.3": "mlp.fc2"}
    for stage in range(4):
        rules[rf"^features\.{2 * stage}\."] = f"layers.{stage}.blocks."
        rules[rf"^features\.{2 * stage + 1}\."] = f"layers.{stage}.downsample."
    state = renamed(state, rules)
    tables = {name: table for name, table in state.items() if name.endswith(TABLE)}
    return state | {n: _for_window(t.view(15, 13, 13, -1), window) for n, t in tables.items()}


def from_timm(state: State, window: Size) -> State:
    """On a still clip, the result computes what the image network does."""
    # timm merges patches at the start of the next stage.
    state = renamed(state, {rf"^layers\.{s + 1}\.down": f"layers.{s}.down" for s in range(3)})
    state["patch_embed.proj.weight"] = inflated(state["patch_embed.proj.weight"], 2)
    for name in [name for name in state if name.endswith(TABLE)]:
        side = round(len(state[name]) ** 0.5)
        state[name] = _for_window(state[name].view(1, side, side, -1), window)
        # With equal tables the gate has no effect, until training moves them apart.
        state[name.replace("relative", "fragment")] = state[name]
    return state


def _for_window(table: Tensor, window: Size) -> Tensor:
    """Keep each offset's bias. Offsets beyond the table take the one at its edge."""
    for axis, side in enumerate(window):
        middle = table.shape[axis] // 2
        offsets = [min(max(middle + d, 0), 2 * middle) for d in range(1 - side, side)]
        table = table[(slice(None),) * axis + (offsets,)]
    return table.flatten(0, 2)
