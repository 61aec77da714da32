"""TReS (Golestaneh et al., 2022): a transformer over all stages, held to agree with a mirror."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Float
from pydantic import PositiveInt
from torch import Tensor, nn

from gsiqa.backbones.encoder_layer import EncoderLayer, Tokens, from_multihead_attention
from gsiqa.backbones.pieces import in_pieces
from gsiqa.backbones.stages import Depths, four_stages
from gsiqa.backbones.state import State, renamed
from gsiqa.errors import GsiqaError
from gsiqa.models.networks.heads import flat_head
from gsiqa.models.output import Columns, Output

HEADS, HIDDEN = 16, 64
VALUES_A_THREAD = 400_000


class Tres(nn.Module):
    autocast_parts = ("trunk", "layers")

    def __init__(
        self,
        backbone: str = "resnet50.tv_in1k",
        depths: Depths = None,
        size: int = 224,
        layers: PositiveInt = 2,
        dropout: float = 0.5,
        feature_dropout: float = 0.1,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        if size % 32 or size < 32:
            raise GsiqaError(f"TReS needs crops of 32, 64, 96 ... pixels, not {size}.")
        self.trunk = four_stages(backbone, depths)
        width, last = sum(self.trunk.widths), self.trunk.widths[-1]
        self.dropout = nn.Dropout(feature_dropout)
        self.layers = nn.ModuleList(
            EncoderLayer(width, HEADS, HIDDEN, F.relu, dropout=dropout) for _ in range(layers)
        )
        for weight in self.layers.parameters():
            if weight.ndim > 1:
                nn.init.xavier_uniform_(weight)
        self.norm = nn.LayerNorm(width)
        self.reduce, self.head = (
            nn.Linear(width, last),
            flat_head(2 * last, 1 + len(further_scores)),
        )
        self.grid, binomial = size // 32, torch.tensor([1.0, 2.0, 1.0]) / 4
        self.blur: Tensor
        self.register_buffer("blur", binomial.outer(binomial), persistent=False)
        self.register_buffer("positions", _sine_positions(self.grid, width), persistent=False)

    def forward(self, crops: Float[Tensor, "batch 3 size size"]) -> Output:
        if not self.training:
            return Output.from_columns(self._scored(crops)[0], self.further_scores)
        found = self._scored(torch.cat([crops, crops.flip(3)]))
        (scores, mirrored), *features = (both.chunk(2) for both in found)
        # As the authors do, features are compared place by place, without mirroring them back.
        gaps = torch.stack([(a - b).abs().flatten(1).mean(1) for a, b in features]).sum(0)
        for_loss = {"mirrored": mirrored, "inconsistency": gaps}
        return Output.from_columns(scores, self.further_scores, for_loss=for_loss)

    def _scored(self, crops: Tensor) -> tuple[Columns, Tokens, Tensor]:
        """The scores, and the tokens and last stage that they are read from."""
        stages = self.trunk(crops)
        with torch.autocast(crops.device.type, enabled=False):
            pooled = [in_pieces(self._pooled, s, VALUES_A_THREAD / s[0].numel()) for s in stages]
            tokens = torch.cat(pooled, dim=2)
        for layer in self.layers:
            tokens = layer(tokens, positions=self.positions)
        with torch.autocast(crops.device.type, enabled=False):
            tokens, last = self.norm(tokens.float()), stages[-1].float()
            summary = torch.cat([self.reduce(tokens.mean(1)), last.mean((2, 3))], dim=1)
            return self.head(summary), tokens, last

    def _pooled(self, stage: Float[Tensor, "batch width h w"]) -> Tokens:
        """Unit length across channels, L2 pooling, then the mean in each cell of the grid."""
        squares, width = stage.float().square(), stage.shape[1]
        shares = squares * squares.sum(1, keepdim=True).clamp(min=1e-12).reciprocal()
        blurred = F.conv2d(shares, self.blur.expand(width, 1, 3, 3), padding=1, groups=width)
        cells = F.avg_pool2d(self.dropout(blurred.add_(1e-12).sqrt_()), stage.shape[2] // self.grid)
        return cells.flatten(2).transpose(1, 2)

    def from_authors(self, state: State) -> State:
        rules = {
            r"^(model\.fc\.|L2pooling)": None,
            r"^model\.": "trunk.model.",
            r"^transformer\.encoder\.": "",
            r"\.linear(\d)": r".fc\1",
            r"^fc2\.": "reduce.",
            r"^fc\.": "head.",
        }
        return renamed(from_multihead_attention(state), rules)


def _sine_positions(grid: int, width: int) -> Float[Tensor, "tokens width"]:
    """DETR's: the first half of the channels tells the row, and the second the column."""
    turns = 2 * torch.pi * torch.arange(1, grid + 1) / (grid + 1e-6)
    angles = turns[:, None] / 10_000 ** (4 * torch.arange(width // 4) / width)
    waves = torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)
    return torch.cat([waves.repeat_interleave(grid, dim=0), waves.repeat(grid, 1)], dim=1)
