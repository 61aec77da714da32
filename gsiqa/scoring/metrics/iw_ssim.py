"""Information-content weighted SSIM (Wang and Li, 2011), through piq."""

import piq
import torch
from torch import Tensor

from gsiqa.scoring.metrics.base import Metric, Picture, Scores, luma


class IwSsim(Metric):
    smallest_side, perfect = 161, 1.0
    undefined = "a reference without detail"

    def forward(self, render: Picture, reference: Picture) -> Scores:
        renders, references = torch.broadcast_tensors(render.once(luma), reference.once(luma))
        return torch.stack(list(map(_one, renders, references, strict=False)))


def _one(render: Tensor, reference: Tensor) -> Tensor:
    try:
        return piq.information_weighted_ssim(render[None], reference[None], data_range=255)
    except torch.linalg.LinAlgError:
        return render.new_tensor(torch.nan)
