"""DOVER's inflated ConvNeXt. Only every third convolution spans time, so it runs as 2D frames."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Float
from timm.layers import Mlp
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gsiqa.backbones.base import Backbone, checked_timm_name
from gsiqa.backbones.pieces import at_once, joined
from gsiqa.backbones.state import inflated, renamed, take_weights
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import unknown

type Maps = Float[Tensor, "batch time height width channels"]

FIRST_WIDTHS = {"convnext_tiny": 96, "convnextv2_femto": 48}
EPSILON = 1e-6
POSITIONS_A_THREAD = 1568


class VideoConvNext(Backbone):
    """Fewer or shorter stages keep the first blocks of each, and their pretrained weights."""

    def __init__(
        self, name: str, depths: Sequence[int], checkpoint_gradients: bool = False
    ) -> None:
        super().__init__()
        family = checked_timm_name(name).partition(".")[0]
        if family not in FIRST_WIDTHS:
            raise unknown("ConvNeXt", family, FIRST_WIDTHS)
        self.name, self.checkpoint_gradients = name, checkpoint_gradients
        widths = [FIRST_WIDTHS[family] * 2**stage for stage in range(len(depths))]
        self.width = widths[-1]
        self.stem = nn.Conv3d(3, widths[0], (2, 4, 4), (2, 4, 4))
        self.stem_norm, self.norm = (nn.LayerNorm(w, EPSILON) for w in (widths[0], self.width))
        self.downsample = nn.ModuleList(Downsample(width) for width in widths[:-1])
        self.stages = nn.ModuleList(
            nn.Sequential(
                *(
                    ConvNextBlock(width, 3 if i % 3 == 1 else 1, "v2" in family)
                    for i in range(depth)
                )
            )
            for width, depth in zip(widths, depths, strict=True)
        )

    def forward(self, clips: Float[Tensor, "batch 3 time h w"]) -> Float[Tensor, "batch tokens c"]:
        x = self.stem_norm(self.stem(clips).movedim(1, -1))
        for index, stage in enumerate(self.stages):
            x = self.downsample[index - 1](x) if index else x
            for block in stage.children():
                recompute = self.checkpoint_gradients and torch.is_grad_enabled()
                x = checkpoint(block, x, use_reentrant=False) if recompute else block(x)
        return self.norm(x).flatten(1, 3)

    def load_pretrained(self, store: WeightStore) -> None:
        rules: dict[str, str | None] = {
            r"^stem\.0": "stem",
            r"^stem\.1": "stem_norm",
            r"^head\.norm": "norm" if len(self.stages) == 4 else None,
            r"\.blocks\.": ".",
            r"conv_dw": "dwconv",
            r"grn\.weight": "norm.gamma",
            r"grn\.bias": "norm.beta",
        }
        for stage in range(3):
            rules[rf"^stages\.{stage + 1}\.downsample\.0"] = f"downsample.{stage}.norm"
            rules[rf"^stages\.{stage + 1}\.downsample\.1"] = f"downsample.{stage}.conv"
        own = self.state_dict()
        state = {name: own[name] for name in ("norm.weight", "norm.bias")}
        for name, tensor in renamed(read_tensors(store.timm(self.name)), rules).items():
            if name in own and own[name].ndim == 5:
                tensor = inflated(tensor, own[name].shape[2])
            # ConvNeXt-V2's small sizes store their linear layers as 1×1 convolutions.
            state[name] = tensor.flatten(1) if ".fc" in name and tensor.ndim == 4 else tensor
        take_weights(self, state, self.name)


class Downsample(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width, EPSILON)
        self.conv = nn.Conv3d(width, 2 * width, (1, 2, 2), (1, 2, 2))

    def forward(self, x: Maps) -> Maps:
        return _on_frames(self.norm(x), self.conv.weight[:, :, 0], self.conv.bias, stride=2)


class ConvNextBlock(nn.Module):
    def __init__(self, width: int, extent: int, version_2: bool) -> None:
        super().__init__()
        self.dwconv = nn.Conv3d(width, width, (extent, 7, 7), groups=width)
        self.norm = nn.LayerNorm(width, EPSILON)
        self.mlp = Mlp(width, 4 * width)
        if version_2:
            self.mlp.norm = ResponseNorm(4 * width)
        self.gamma = None if version_2 else nn.Parameter(torch.full((width,), 1e-6))

    def forward(self, x: Maps) -> Maps:
        kernels, same = self.dwconv.weight.unbind(2), {"padding": 3, "groups": x.shape[-1]}
        y = _on_frames(x, kernels[len(kernels) // 2], self.dwconv.bias, **same)
        if len(kernels) == 3:
            rounded = x.to(y.dtype)
            before, after = (_on_frames(rounded, kernel, None, **same) for kernel in kernels[::2])
            y[:, 1:].add_(before[:, :-1])
            y[:, :-1].add_(after[:, 1:])
        if self.gamma is None:
            return x + self.mlp(self.norm(y))
        each = at_once(x, POSITIONS_A_THREAD, x[..., 0].numel())
        pieces = zip(x.flatten(0, 3).split(each), y.flatten(0, 3).split(each), strict=True)
        return joined([a.addcmul(self.mlp(self.norm(b)), self.gamma) for a, b in pieces]).view_as(x)


class ResponseNorm(nn.Module):
    """ConvNeXt-V2's global response normalisation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gamma, self.beta = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.zeros(width))

    def forward(self, x: Maps) -> Maps:
        # Over time and height, each column by itself: a slip that published weights depend on.
        norms = torch.linalg.vector_norm(x, dim=(1, 2), keepdim=True)
        gain = 1 + self.gamma * norms / (norms.mean(-1, keepdim=True) + EPSILON)
        return torch.addcmul(self.beta, x, gain)


def _on_frames(x: Maps, kernel: Tensor, bias: Tensor | None, **options: int) -> Maps:
    frames = F.conv2d(x.flatten(0, 1).permute(0, 3, 1, 2), kernel, bias, **options)
    return frames.permute(0, 2, 3, 1).unflatten(0, x.shape[:2])
