"""A video backbone with a score at every position: FAST-VQA is one of these, and DOVER two."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.video_convnext import VideoConvNext
from gsiqa.backbones.video_swin import VideoSwin
from gsiqa.models.output import Columns


class ClipBranch(nn.Module):
    autocast_parts = ("backbone",)

    def __init__(
        self, backbone: VideoSwin | VideoConvNext, hidden: int, dropout: float, scores: int
    ) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(backbone.width, hidden),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(hidden, scores),
        )

    def forward(self, clips: Float[Tensor, "batch 3 time height width"]) -> Columns:
        # To score on a CPU, clips gain nothing from company and would only add up in memory.
        alone = clips.is_cpu and not torch.is_grad_enabled()
        features = torch.cat(
            [self.backbone(some) for some in clips.split(1 if alone else len(clips))]
        )
        with torch.autocast(clips.device.type, enabled=False):
            return self.head(features.float()).mean(1)


AUTHORS_NAMES: dict[str, str | None] = {
    r"relative_position_index|backbone\.head\.": None,
    r"head\.fc_hid": "head.1",
    r"head\.fc_last": "head.4",
}
