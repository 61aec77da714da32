"""MANIQA (Yang et al., 2022): ViT features, then attention across channels and across windows."""

from collections.abc import Sequence
from typing import cast

import torch
from jaxtyping import Float
from timm.models.swin_transformer import SwinTransformerBlock
from torch import Tensor, nn

from gsiqa.backbones.attention import attention
from gsiqa.backbones.pieces import in_pieces
from gsiqa.backbones.state import State, as_linear, renamed
from gsiqa.backbones.vit import VitBlocks
from gsiqa.errors import GsiqaError
from gsiqa.models.output import Columns, Output

WINDOW, HEADS = 4, 4


class Maniqa(nn.Module):
    autocast_parts = ("vit", "stages")

    def __init__(
        self,
        backbone: str = "vit_base_patch8_224.augreg_in21k_ft_in1k",
        size: int = 224,
        blocks: tuple[int, ...] = (6, 7, 8, 9),
        width: int = 768,
        residual_scale: float = 0.8,
        dropout: float = 0.1,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        self.vit = VitBlocks(backbone, size, blocks)
        if self.vit.grid % WINDOW or width % (2 * HEADS):
            raise GsiqaError(
                f"MANIQA needs a multiple of {WINDOW} patches to a side and a width that is a "
                f"multiple of {2 * HEADS}; got {self.vit.grid} patches and width {width}."
            )
        self.stages = nn.ModuleList(
            ManiqaStage(inputs, outputs, width, self.vit.grid, residual_scale, dropout)
            for inputs, outputs in ((self.vit.width, width), (width, width // 2))
        )
        self.score = _branch(width // 2, 1 + len(further_scores), dropout, nn.ReLU())
        self.weight = _branch(width // 2, 1 + len(further_scores), dropout, nn.Sigmoid())
        # Started near zero, the final ReLU can be closed for every patch and never learn.
        nn.init.constant_(self.score.get_parameter("3.bias"), 0.5)

    def forward(self, crops: Float[Tensor, "batch 3 size size"]) -> Output:
        scores = self._scores(crops) if self.training else in_pieces(self._scores, crops, 1)
        return Output.from_columns(scores, self.further_scores)

    def _scores(self, crops: Tensor) -> Columns:
        features = self.vit(crops)
        for stage in self.stages:
            features = stage(features)
        with torch.autocast(crops.device.type, enabled=False):
            patches = features.transpose(1, 2).float()
            weights = self.weight(patches)
            return (self.score(patches) * weights).sum(1) / weights.sum(1)

    def from_authors(self, state: State) -> State:
        rules = {
            r"^vit\.(blocks\.1[01]|norm|head)\.|downsample|attn_mask|_index$": None,
            r"^vit\.": "vit.model.",
            r"^fc_": "",
            r"\.c_q\.": ".query.",
            r"\.c_k\.": ".key.",
            r"\.c_v\.": ".value.",
        }
        for stage in (0, 1):
            rules[rf"^tablock{stage + 1}"] = f"stages.{stage}.channel_blocks"
            rules[rf"^conv{stage + 1}"] = f"stages.{stage}.reduce"
            rules[rf"^swintransformer{stage + 1}\.layers"] = f"stages.{stage}.groups"
        return as_linear(renamed(state, rules), r"\.reduce\.")


class ManiqaStage(nn.Module):
    def __init__(
        self, inputs: int, width: int, hidden: int, grid: int, scale: float, dropout: float
    ) -> None:
        super().__init__()
        self.grid, self.scale = grid, scale
        self.channel_blocks = nn.Sequential(*(ChannelAttention(grid**2, dropout) for _ in range(2)))
        self.reduce = nn.Linear(inputs, width)
        self.dropout = nn.Dropout(dropout)
        self.groups = nn.ModuleList(
            SwinGroup(width, hidden, grid, drop_paths)
            for drop_paths in ((0, 0.1 / 3), (0.2 / 3, 0.1))
        )

    def forward(
        self, x: Float[Tensor, "batch inputs tokens"]
    ) -> Float[Tensor, "batch width tokens"]:
        x = self.dropout(self.reduce(self.channel_blocks(x).transpose(1, 2)))
        x = x.float().unflatten(1, (self.grid, self.grid))
        for group in self.groups:
            x = x.add(group(x), alpha=self.scale)
        return x.flatten(1, 2).transpose(1, 2).contiguous()


class ChannelAttention(nn.Module):
    """Each channel is a token, and its values across the image are its features."""

    def __init__(self, tokens: int, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(tokens, tokens) for _ in range(3))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, x: Float[Tensor, "batch width tokens"]
    ) -> Float[Tensor, "batch width tokens"]:
        head = x.unsqueeze(1)
        attended = attention(self.query(head), self.key(head), self.value(head))
        # Transposing and then reshaping back scrambles the result. Published weights depend on it.
        return x + self.dropout(attended.transpose(2, 3).reshape(x.shape))

    def fold(self) -> None:
        """The keys' matrix joins the queries'. Their bias moves a row's scores all alike."""
        self.query.weight.copy_(self.key.weight.T @ self.query.weight)
        self.query.bias.copy_(self.query.bias @ self.key.weight)
        self.key = cast(nn.Linear, nn.Identity())


class SwinGroup(nn.Module):
    def __init__(self, width: int, hidden: int, grid: int, drop_paths: tuple[float, float]) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            *(
                SwinTransformerBlock(
                    width,
                    (grid, grid),
                    HEADS,
                    window_size=WINDOW,
                    shift_size=shift,
                    mlp_ratio=hidden / width,
                    drop_path=drop_path,
                )
                for shift, drop_path in zip((0, WINDOW // 2), drop_paths, strict=True)
            )
        )
        self.conv = nn.Conv2d(width, width, 3, padding=1)
        self.conv.to(memory_format=torch.channels_last)

    def forward(self, x: Float[Tensor, "batch h w width"]) -> Float[Tensor, "batch h w width"]:
        return self.conv(self.blocks(x).permute(0, 3, 1, 2)).relu_().permute(0, 2, 3, 1)


def _branch(width: int, scores: int, dropout: float, activation: nn.Module) -> nn.Sequential:
    hidden = (nn.Linear(width, width), nn.ReLU(), nn.Dropout(dropout))
    return nn.Sequential(*hidden, nn.Linear(width, scores), activation)
