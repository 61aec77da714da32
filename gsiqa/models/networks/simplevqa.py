"""SimpleVQA (Sun et al., 2022): a trained ResNet on key frames, beside frozen motion features."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from gsiqa.backbones import slowfast
from gsiqa.backbones.frozen import Frozen
from gsiqa.backbones.resnet import ResNetStages, mean_and_deviation
from gsiqa.backbones.state import State, renamed
from gsiqa.backbones.video_swin import VideoSwin
from gsiqa.models.output import Output


class SimpleVqa(nn.Module):
    def __init__(
        self,
        backbone: str = "resnet50.tv_in1k",
        motion_backbone: str = slowfast.NAME,
        motion_frames: int = 32,
        motion_size: int = 224,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        self.resnet = ResNetStages(backbone)
        motion: slowfast.SlowFast | VideoSwin
        if motion_backbone == slowfast.NAME:
            motion = slowfast.SlowFast()
        else:
            clip = (motion_frames, motion_size, motion_size)
            motion = VideoSwin(motion_backbone, clip, (4, 4, 4), depths=(2, 2), gated=False)
        self.frozen = Frozen(motion, _mean_token)
        inputs = 2 * sum(self.resnet.widths[1:]) + motion.width
        self.quality = nn.Sequential(
            nn.Linear(inputs, 128), nn.Linear(128, 1 + len(further_scores))
        )

    def forward(
        self,
        frames: Float[Tensor, "batch 3 time height width"],
        features: Float[Tensor, "batch steps width"],
        length: Int[Tensor, " batch"],
    ) -> Output:
        stages = self.resnet(frames.transpose(1, 2).flatten(0, 1))[1:]
        with torch.autocast(frames.device.type, enabled=False):
            spatial = torch.cat([mean_and_deviation(stage) for stage in stages], dim=1)
            # The head is linear, so averaging its inputs over time equals averaging its outputs.
            spatial = spatial.unflatten(0, (len(frames), -1)).mean(1)
            motion = features.sum(1) / length[:, None]
            scores = self.quality(torch.cat([spatial, motion], dim=1))
        return Output.from_columns(scores, self.further_scores)

    def from_authors(self, state: State) -> State:
        return renamed(state, {r"^(conv1|bn1|layer)": r"resnet.model.\1"})


def _mean_token(tokens: Float[Tensor, "batch tokens width"]) -> Tensor:
    return tokens.float().mean(1)
