"""Which samples each rank trains on, in which order: a function of the seed and the epoch alone."""

import math
from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from gsiqa.errors import GsiqaError
from gsiqa.runtime.seeds import generator_for

MIXING_ROWS = 128
"""A row's samples are spread among those of this many rows. Batches stay mixed, as BatchNorm
needs, while each file is read once an epoch and only these rows' samples wait in memory."""


@dataclass(frozen=True)
class Plan:
    rows: int
    repeats: int
    """Samples of each row in an epoch."""
    batch_size: int
    """Of one rank."""
    ranks: int
    seed: int

    @classmethod
    def fitting(
        cls, rows: int, batch_size: int, repeats: int, min_samples: int, ranks: int, seed: int
    ) -> Plan:
        """`batch_size` is over all ranks, so that a recipe means the same on any number of them."""
        if rows < max(2, ranks):
            raise GsiqaError(f"{rows} training row(s) are too few: {max(2, ranks)} are needed.")
        repeats = max(repeats, math.ceil(min_samples / rows))
        per_rank = min(math.ceil(batch_size / ranks), rows // ranks * repeats)
        return cls(rows, repeats, per_rank, ranks, seed)

    @property
    def batches(self) -> int:
        return self.rows // self.ranks * self.repeats // self.batch_size

    def epoch(self, epoch: int, rank: int) -> Int[np.ndarray, "batches batch_size 2"]:
        """Each sample's row and repeat. The few that do not fill a batch differ every epoch."""
        rows = generator_for("rows", self.seed, epoch).permutation(self.rows)[rank :: self.ranks]
        turn, repeat = np.divmod(np.arange(len(rows) * self.repeats), self.repeats)
        delay = generator_for("mixing", self.seed, epoch, rank).uniform(0, MIXING_ROWS, len(turn))
        order = np.argsort(turn + delay * (self.repeats > 1))[: self.batches * self.batch_size]
        samples = np.stack([rows[turn[order]], repeat[order]], axis=1)
        return samples.reshape(self.batches, self.batch_size, 2)
