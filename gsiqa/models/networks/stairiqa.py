"""StairIQA (Sun et al., 2023): side paths that carry every stage's features down to the last.

The paths and the head have no activation, so together they weigh each value of each stage by a
number that does not depend on the image. Running the head backwards up the paths finds those
numbers once for a whole batch, where the authors run the paths for every crop.
"""

import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.stages import Depths, four_stages
from gsiqa.backbones.state import State, renamed
from gsiqa.errors import GsiqaError, unknown
from gsiqa.models.networks.heads import flat_head
from gsiqa.models.output import Output

RELEASED_HEADS = ("flive", "flive_patch", "live_challenge", "koniq10k", "spaq", "bid")
type Sizes = tuple[tuple[int, ...], ...]


class StairIqa(nn.Module):
    autocast_parts = ("trunk",)

    def __init__(
        self,
        backbone: str = "resnet50.tv2_in1k",
        depths: Depths = None,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        self.trunk = four_stages(backbone, depths)
        widths = [self.trunk.stem_width, *self.trunk.widths]
        # Path 0 leaves at the stem, and path n at stage n. Each step leads to the next stage.
        self.paths = nn.ModuleList(
            nn.ModuleList(Step(widths[at], widths[at + 1], 2 if at else 1) for at in range(n, 4))
            for n in range(4)
        )
        self.quality = nn.Sequential(
            nn.Linear(widths[-1], 128), flat_head(128, 1 + len(further_scores))
        )
        self._kept: tuple[Sizes, list[Tensor]] | None = None

    def forward(self, crops: Float[Tensor, "batch 3 height width"]) -> Output:
        maps = self.trunk(crops, with_stem=True)
        with torch.autocast(crops.device.type, enabled=False):
            scores = self.quality(maps[-1].float().mean((2, 3)))
            weights = self._weights(tuple(each.shape[2:] for each in maps))
            for values, weight in zip(maps, weights, strict=False):
                scores = scores + values.float().movedim(1, 3).flatten(1) @ weight.T
        return Output.from_columns(scores, self.further_scores)

    def fold(self) -> None:
        self._kept = ((), [])

    def _weights(self, sizes: Sizes) -> list[Tensor]:
        """What each value of the stem and of stages 1 to 3 adds to a score, through the paths."""
        if self._kept and self._kept[0] == sizes:
            return self._kept[1]
        head = self.quality.get_parameter("1.weight") @ self.quality.get_parameter("0.weight")
        last = (head / (sizes[-1][0] * sizes[-1][1]))[..., None, None].expand(-1, -1, *sizes[-1])
        shares: list[list[Tensor]] = [[] for _ in self.paths]
        for path in self.paths:
            weight = last
            for at, step in zip(range(3, -1, -1), reversed(list(path.children())), strict=False):
                shares[at].append(weight := step(weight, sizes[at]))
        weights = [torch.stack(each).sum(0).movedim(1, 3).flatten(1) for each in shares]
        if self._kept:
            self._kept = (sizes, weights)
        return weights

    def from_authors(self, state: State, head: str = "koniq10k") -> State:
        """The released files have six heads, one for each data set that they were trained on."""
        if head not in RELEASED_HEADS:
            raise unknown("StairIQA head", head, RELEASED_HEADS)
        rules: dict[str, str | None] = {
            rf"^quality{RELEASED_HEADS.index(head) + 1}": "quality",
            r"^quality\d": None,
            r"^feature_extraction_stem\.0": "conv1",
            r"^feature_extraction_stem\.1": "bn1",
            r"^feature_extraction(\d)\.\d": r"layer\1",
            r"^(conv1|bn1|layer)": r"trunk.model.\1",
        }
        return {re.sub(r"^hyper(\d)_(\d)", _step, n): t for n, t in renamed(state, rules).items()}


class Step(nn.Module):
    """The authors' three convolutions, run backwards: from weights on the output to the input's."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.convs = nn.ModuleList(
            nn.Conv2d(*shape, bias=False)
            for shape in (
                (inputs, inputs // 4, 1),
                (inputs // 4,) * 2 + (3,),
                (inputs // 4, outputs, 1),
            )
        )

    def forward(
        self, weights: Float[Tensor, "scores outputs h w"], size: tuple[int, ...]
    ) -> Tensor:
        narrow, mix, widen = self.convs.parameters()
        spare = [
            a - 1 - self.stride * (b - 1) for a, b in zip(size, weights.shape[2:], strict=True)
        ]
        if max(spare) >= self.stride:
            raise GsiqaError("On this backbone, StairIQA needs crops of 32, 64, 96 ... pixels.")
        weights = F.conv_transpose2d(weights, widen)
        weights = F.conv_transpose2d(weights, mix, None, self.stride, 1, spare)
        return F.conv_transpose2d(weights, narrow)


def _step(match: re.Match[str]) -> str:
    stage, path = int(match[1]), int(match[2])
    return f"paths.{path - 1}.{stage - path}.convs"
