"""The shipped SplatQA as a metric, so that it shares the metrics' videos, maps and losses."""

from typing import cast

import torch
from torch import Tensor

from gsiqa.backbones.folding import for_scoring
from gsiqa.backbones.weights import WeightStore
from gsiqa.models import shipped
from gsiqa.models.networks.splatqa_scales import SplatQaScales
from gsiqa.models.networks.splatqa_scales.distances import Distances, between
from gsiqa.models.networks.splatqa_scales.pyramid import Stage
from gsiqa.scoring.metrics.base import Metric, Picture, Scores
from gsiqa.scoring.metrics.deep_features import MEAN, STD

BEST = 10.0


class SplatQaMetric(Metric):
    perfect, glaring = BEST, 3.0
    # Its network sees a shrunken picture. Descent on that alone leaves noise in the fine detail.
    pixel_weight = 255

    def __init__(self, weights: WeightStore) -> None:
        super().__init__()
        network = shipped.network_in(shipped.path_of("splatqa"), weights)
        self.network = cast(SplatQaScales, for_scoring(network))

    def forward(self, render: Picture, reference: Picture) -> Scores:
        distances = self._distances(render, reference)
        return BEST * self.network(features=distances.values[:, None]).score

    def grids(self, render: Picture, reference: Picture) -> list[Tensor]:
        return [BEST * self.network.cell_scores(self._distances(render, reference))]

    def _distances(self, render: Picture, reference: Picture) -> Distances:
        stages = self.network.frozen.pyramid(render.normalised(MEAN, STD))
        found = between(stages, reference.once(self._kept))
        # A batch may be rounded otherwise than its one reference, and a copy must get exactly 10.
        differs = torch.ne(render.rgb, reference.rgb).flatten(1).any(1, keepdim=True)
        return Distances(found.values * differs, found.places)

    def _kept(self, reference: Picture) -> list[Stage]:
        return list(self.network.frozen.pyramid(reference.normalised(MEAN, STD)))
