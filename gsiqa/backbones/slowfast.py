"""SlowFast-R50 8×8 (Feichtenhofer et al., 2019) up to its pooled features."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.base import Backbone
from gsiqa.backbones.state import renamed, take_weights
from gsiqa.backbones.weights import WeightStore, read_tensors

NAME = "slowfast_r50.kinetics400"
URL = "https://dl.fbaipublicfiles.com/pytorchvideo/model_zoo/kinetics/SLOWFAST_8x8_R50.pyth"
SLOWER = 4
"""The slow path sees one frame in this many."""

type Size = tuple[int, int, int]


class SlowFast(Backbone):
    width = 2048 + 256

    def __init__(self) -> None:
        super().__init__()
        self.slow, self.fast = nn.ModuleList([_stem(64, 1)]), nn.ModuleList([_stem(8, 5)])
        self.lateral = nn.ModuleList()
        slow, fast = 64, 8
        for stage, depth in enumerate((3, 4, 6, 3)):
            self.lateral.append(_unit(fast, 2 * fast, (7, 1, 1), (SLOWER, 1, 1)))
            width, stride = 256 * 2**stage, 2 if stage else 1
            self.slow.append(_stage(slow + 2 * fast, width, depth, 3 if stage > 1 else 1, stride))
            self.fast.append(_stage(fast, width // 8, depth, 3, stride))
            slow, fast = width, width // 8
        self.to(memory_format=torch.channels_last_3d)

    def forward(self, clips: Float[Tensor, "batch 3 time h w"]) -> Float[Tensor, "batch 1 width"]:
        frames = clips.shape[2]
        times = torch.linspace(0, frames - 1, frames // SLOWER, device=clips.device).long()
        slow, fast = self.slow[0](clips[:, :, times]), self.fast[0](clips)
        for stage, lateral in enumerate(self.lateral, 1):
            slow = self.slow[stage](torch.cat([slow, lateral(fast)], dim=1))
            fast = self.fast[stage](fast)
        return torch.cat([slow.mean((2, 3, 4)), fast.mean((2, 3, 4))], dim=1)[:, None]

    def load_pretrained(self, store: WeightStore) -> None:
        rules: dict[str, str | None] = {
            r"^blocks\.(\d)\.multipathway_blocks\.0": r"slow.\1",
            r"^blocks\.(\d)\.multipathway_blocks\.1": r"fast.\1",
            r"^blocks\.(\d)\.multipathway_fusion": r"lateral.\1",
            r"res_blocks\.": "",
            r"branch1_": "shortcut.",
            r"branch2\.(conv|norm)_([abc])": r"\2.\1",
            r"\.conv(_fast_to_slow)?\.": ".0.",
            r"\.norm\.": ".1.",
        }
        state = read_tensors(store.url(NAME, URL))
        take_weights(self, renamed(state.get("model_state", state), rules), NAME)


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, extent: int, stride: int) -> None:
        super().__init__()
        step = (1, stride, stride)
        self.a = _unit(inputs, width // 4, (extent, 1, 1))
        self.b = _unit(width // 4, width // 4, (1, 3, 3), step)
        self.c = _unit(width // 4, width, (1, 1, 1))[:2]
        self.shortcut = (
            _unit(inputs, width, (1, 1, 1), step)[:2] if inputs != width else nn.Identity()
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.c(self.b(self.a(x))).add_(self.shortcut(x)).relu_()


def _unit(inputs: int, outputs: int, kernel: Size, stride: Size = (1, 1, 1)) -> nn.Sequential:
    padding = (kernel[0] // 2, kernel[1] // 2, kernel[2] // 2)
    conv = nn.Conv3d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(conv, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


def _stem(width: int, extent: int) -> nn.Sequential:
    pool = nn.MaxPool3d((1, 3, 3), (1, 2, 2), (0, 1, 1))
    return _unit(3, width, (extent, 7, 7), (1, 2, 2)).append(pool)


def _stage(inputs: int, width: int, depth: int, extent: int, stride: int) -> nn.Sequential:
    rest = (Bottleneck(width, width, extent, 1) for _ in range(depth - 1))
    return nn.Sequential(Bottleneck(inputs, width, extent, stride), *rest)
