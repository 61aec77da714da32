"""Train a network of your own, and compare it with DISTS: python own_network.py [LABELS.csv]"""

import sys

from pytorch_lightning.callbacks import Callback, EarlyStopping
from torch import nn

import gsiqa


class Grain(nn.Module):
    def __init__(self, width=16):
        super().__init__()
        self.filters = nn.Sequential(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), nn.ReLU())
        self.head = nn.Linear(width, 1)

    def forward(self, crops):  # (batch, 3, size, size)
        return gsiqa.Output(self.head(self.filters(crops).mean((2, 3))).squeeze(1))


class WatchHead(Callback):
    def on_train_epoch_end(self, trainer, module):
        module.log("head_norm", module.network.head.weight.norm())


if __name__ == "__main__":  # Loader workers and ranks import this file.
    labels = sys.argv[1] if len(sys.argv) > 1 else None  # None is the built-in demo data.
    run = gsiqa.train(
        Grain,
        labels=labels,
        overrides={"sampler.size": 32, "optim.lr": 0.01, "data.min_samples": 200},
        callbacks=[EarlyStopping("val_srcc", mode="max", patience=2), WatchHead()],
    )
    both = gsiqa.evaluate([run.scorer, "dists"])  # on the scenes that training never saw
    print(gsiqa.compare(both.predictions).to_string())
