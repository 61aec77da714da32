"""VSFA (Li et al., 2019): frozen frame features, a GRU, and pooling that remembers bad moments."""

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
    def __init__(self, backbone: str = "resnet50.tv_in1k") -> None:
        super().__init__()
        resnet = ResNetStages(backbone)
        self.frozen = Frozen(resnet, _last_stage)
        self.reduce = nn.Linear(2 * resnet.widths[-1], 128)
        self.rnn = nn.GRU(128, 32, batch_first=True)
        self.frame_score = nn.Linear(32, 1)

    def forward(
        self, features: Float[Tensor, "batch time width"], length: Int[Tensor, " batch"]
    ) -> Output:
        with torch.autocast(features.device.type, enabled=False):
            scores = self.frame_score(self.rnn(self.reduce(features))[0]).squeeze(2)
            times = torch.arange(scores.shape[1], device=scores.device)
            real = times < length[:, None]
            worst_past = (
                F.pad(scores, (MEMORY - 1, 0), value=torch.inf).unfold(1, MEMORY, 1).amin(2)
            )
            coming = F.pad(scores, (0, MEMORY - 1)).unfold(1, MEMORY, 1)
            exists = F.pad(real, (0, MEMORY - 1)).unfold(1, MEMORY, 1)
            weights = (-coming).masked_fill(~exists, -1e30).softmax(2)
            felt = (worst_past + (weights * coming).sum(2)) / 2
            return Output((felt * real).sum(1) / length)

    def from_authors(self, state: State) -> State:
        return renamed(
            state, {r"^ann\.fc\.": None, r"^ann\.fc0": "reduce", r"^q\.": "frame_score."}
        )


def _last_stage(stages: list[Tensor]) -> Tensor:
    return mean_and_deviation(stages[-1])
