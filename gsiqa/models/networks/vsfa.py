"""VSFA (Li et al., 2019): frozen frame features, a GRU, and pooling that remembers bad moments."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from gsiqa.backbones.frozen import Frozen
from gsiqa.backbones.resnet import ResNetStages, mean_and_deviation
from gsiqa.backbones.state import State, renamed
from gsiqa.models.output import Output

MEMORY = 12
"""Frames, the present one included."""


class Vsfa(nn.Module):
    def __init__(
        self, backbone: str = "resnet50.tv_in1k", further_scores: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        resnet = ResNetStages(backbone)
        self.frozen = Frozen(resnet, _last_stage)
        self.reduce = nn.Linear(2 * resnet.widths[-1], 128)
        self.rnn = nn.GRU(128, 32, batch_first=True)
        self.frame_score = nn.Linear(32, 1 + len(further_scores))

    def forward(
        self, features: Float[Tensor, "batch time width"], length: Int[Tensor, " batch"]
    ) -> Output:
        with torch.autocast(features.device.type, enabled=False):
            scores = self.frame_score(self.rnn(self.reduce(features))[0]).transpose(1, 2)
            real = torch.arange(features.shape[1], device=scores.device) < length[:, None, None]
            past = F.pad(scores, (MEMORY - 1, 0), value=torch.inf).unfold(2, MEMORY, 1)
            coming, exists = (
                F.pad(v, (0, MEMORY - 1)).unfold(2, MEMORY, 1) for v in (scores, real)
            )
            weights = (-coming).masked_fill(~exists, -1e30).softmax(3)
            felt = (past.amin(3) + (weights * coming).sum(3)) / 2
        return Output.from_columns((felt * real).sum(2) / length[:, None], self.further_scores)

    def from_authors(self, state: State) -> State:
        return renamed(
            state, {r"^ann\.fc\.": None, r"^ann\.fc0": "reduce", r"^q\.": "frame_score."}
        )


def _last_stage(stages: list[Tensor]) -> Tensor:
    return mean_and_deviation(stages[-1])
