"""The layers of the Video Swin."""

import math

import torch
from jaxtyping import Float
from timm.layers import DropPath, Mlp
from torch import Tensor, nn

from gsiqa.backbones.pieces import at_once, joined
from gsiqa.backbones.window_attention import attend
from gsiqa.backbones.window_layout import Size, WindowLayout

type Tokens = Float[Tensor, "batch tokens width"]
type Windows = Float[Tensor, "batch windows tokens width"]
"""For each window in space, its tokens at all times."""
HEAD_WIDTH = 32
TOKENS_A_THREAD = 1568


class WindowAttention(nn.Module):
    def __init__(self, width: int, window: Size, gated: bool) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        shape = (math.prod(2 * side - 1 for side in window), self.heads)
        table = nn.init.trunc_normal_(torch.empty(shape), std=0.02)
        self.relative_position_bias_table = nn.Parameter(table)
        self.fragment_position_bias_table = nn.Parameter(torch.zeros(shape)) if gated else None

    def forward(self, x: Windows, bias: Tensor, layout: WindowLayout) -> Windows:
        patterns, longest = len(bias), (bias.shape[3] + 1) // 2
        sizes = [count * frames * layout.positions for count, frames in layout.groups]
        outputs = []
        for (count, frames), qkv in zip(layout.groups, self.qkv(x).split(sizes, 2), strict=True):
            tokens = frames * layout.positions
            qkv = qkv.reshape(-1, patterns, count, tokens, 3, self.heads, HEAD_WIDTH)
            query, key, value = qkv.permute(4, 0, 2, 1, 5, 3, 6).flatten(3, 4).flatten(1, 2)
            lags = bias[:, :, :, longest - frames : longest + frames - 1].flatten(0, 1)
            out = attend(query, key, value, lags)
            out = out.view(-1, count, patterns, self.heads, tokens, HEAD_WIDTH)
            outputs.append(out.permute(0, 2, 1, 4, 3, 5).reshape(*x.shape[:2], -1, x.shape[3]))
        return self.proj(joined(outputs, 2))


class SwinBlock(nn.Module):
    def __init__(self, width: int, window: Size, gated: bool, drop_path: float) -> None:
        super().__init__()
        self.norm1, self.attn = nn.LayerNorm(width), WindowAttention(width, window, gated)
        self.norm2, self.mlp = nn.LayerNorm(width), Mlp(width, 4 * width)
        self.drop_path = DropPath(drop_path)

    def forward(self, x: Tokens, layout: WindowLayout) -> Tokens:
        windows = layout.gather(x).unflatten(1, (layout.windows, -1))
        each = at_once(x, TOKENS_A_THREAD / (len(x) * windows.shape[2]), layout.windows)
        tables = self.attn.relative_position_bias_table, self.attn.fragment_position_bias_table
        # A clip skips a branch in all of its windows or in none.
        kept = [self.drop_path(x.new_ones(len(x), 1, 1, 1)) for _ in range(2)]
        pieces = []
        for piece, bias in zip(windows.split(each, 1), layout.biases(*tables, each), strict=True):
            piece = piece.addcmul(self.attn(self.norm1(piece), bias, layout), kept[0])
            pieces.append(piece.addcmul(self.mlp(self.norm2(piece)), kept[1]))
        return layout.scatter(joined(pieces, 1).flatten(1, 2))


class Merging(nn.Module):
    """Halves height and width, and leaves time alone."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(4 * width)
        self.reduction = nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, x: Tokens, size: Size) -> Tokens:
        quads = x.view(len(x), -1, 2, size[2] // 2, 2, x.shape[-1]).permute(0, 1, 3, 4, 2, 5)
        return self.reduction(self.norm(quads.reshape(len(x), -1, 4 * x.shape[-1])))
