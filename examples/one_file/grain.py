"""A network in one file, with no package: train.py --config-dir THIS_FOLDER model=grain"""

from torch import nn

import gsiqa


@gsiqa.register("grain")
class Grain(nn.Module):
    def __init__(self, width=8, further_scores=()):
        super().__init__()
        self.further_scores = further_scores
        self.filters = nn.Sequential(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), nn.ReLU())
        self.head = nn.Linear(width, 1 + len(further_scores))

    def forward(self, crops):
        scores = self.head(self.filters(crops).mean((2, 3)))
        return gsiqa.Output.from_columns(scores, self.further_scores)
