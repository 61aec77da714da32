"""Where in a picture a model sees damage."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Float

from gsiqa.media.base import Frame, Media
from gsiqa.samplers.whole_frames import WholeClips
from gsiqa.score_map import ScoreMap


@dataclass(frozen=True)
class QualityMap:
    frame: Frame
    scores: Float[np.ndarray, "rows columns"]
    """Each cell's, on the labels' scale. For an image their mean is its score."""
    cell: int
    """The side of a cell in pixels. The last row and column may be narrower."""
    loss: Float[np.ndarray, "rows columns"]
    """0 where a cell scores as the best training label did, 1 as the worst."""


@torch.no_grad()
def quality_map(
    network: Any, sampler: WholeClips, media: Media, to_scale: ScoreMap, higher_is_better: bool
) -> QualityMap:
    """Of a video, for its middle frame."""
    (clip,) = sampler.whole_clips(media, clips=1)
    frames = sampler.normalise("frames", torch.from_numpy(clip[None]).to(network.offset.device))
    raw = network.quality_map(frames)[0, len(clip) // 2].cpu().numpy()
    loss = 1 - raw if higher_is_better else raw
    scores = to_scale.offset + to_scale.slope * raw
    return QualityMap(clip[len(clip) // 2, ..., :3], scores, network.cell, loss)
