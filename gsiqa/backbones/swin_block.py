"""The layers of the Video Swin."""

import math

import torch
from jaxtyping import Float
from timm.layers import DropPath, Mlp
from torch import Tensor, nn

from gsiqa.backbones.window_attention import attend
from gsiqa.backbones.window_layout import Size, WindowLayout

type Tokens = Float[Tensor, "batch tokens width"]
HEAD_WIDTH = 32


class WindowAttention(nn.Module):
    def __init__(self, width: int, window: Size, gated: bool) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        shape = (math.prod(2 * side - 1 for side in window), self.heads)
        table = nn.init.trunc_normal_(torch.empty(shape), std=0.02)
        self.relative_position_bias_table = nn.Parameter(table)
        self.fragment_position_bias_table = nn.Parameter(torch.zeros(shape)) if gated else None

    def forward(self, x: Tokens, layout: WindowLayout) -> Tokens:
        bias = layout.bias(self.relative_position_bias_table, self.fragment_position_bias_table)
        patterns, longest = len(bias), (bias.shape[3] + 1) // 2
        sizes = [
            count * layout.windows * frames * layout.positions for count, frames in layout.groups
        ]
        outputs = []
        for (_, frames), group in zip(layout.groups, layout.gather(x).split(sizes, 1), strict=True):
            tokens = frames * layout.positions
            qkv = self.qkv(group).view(-1, patterns, tokens, 3, self.heads, HEAD_WIDTH)
            query, key, value = qkv.permute(3, 0, 1, 4, 2, 5).flatten(2, 3).unbind()
            lags = bias[:, :, :, longest - frames : longest + frames - 1].flatten(0, 1)
            out = attend(query, key, value, lags).unflatten(1, (patterns, self.heads))
            outputs.append(out.transpose(2, 3).reshape(group.shape))
        return self.proj(layout.scatter(torch.cat(outputs, 1) if outputs[1:] else outputs[0]))


class SwinBlock(nn.Module):
    def __init__(self, width: int, window: Size, gated: bool, drop_path: float) -> None:
        super().__init__()
        self.norm1, self.attn = nn.LayerNorm(width), WindowAttention(width, window, gated)
        self.norm2, self.mlp = nn.LayerNorm(width), Mlp(width, 4 * width)
        self.drop_path = DropPath(drop_path)

    def forward(self, x: Tokens, layout: WindowLayout) -> Tokens:
        x = x + self.drop_path(self.attn(self.norm1(x), layout))
        return x + self.drop_path(self.mlp(self.norm2(x)))


class Merging(nn.Module):
    """Halves height and width, and leaves time alone."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(4 * width)
        self.reduction = nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, x: Tokens, size: Size) -> Tokens:
        quads = x.view(len(x), -1, 2, size[2] // 2, 2, x.shape[-1]).permute(0, 1, 3, 4, 2, 5)
        return self.reduction(self.norm(quads.reshape(len(x), -1, 4 * x.shape[-1])))
