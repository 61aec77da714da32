"""Redraw whole scenes, since the rows of one scene are not independent.

A draw is a count for each scene, so no rows are copied and nothing is sorted twice. Sums over
rows, pairs and triples of rows are polynomials in those counts, and with few scenes it is far
cheaper to find the coefficients once than to visit every row in every draw.
"""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from jaxtyping import Float, Int
from scipy import sparse
from scipy.special import ndtr, ndtri, stdtrit

DRAWS = 1000
PLAIN_REACH = float(ndtri(0.975))
MIN_SCENES = 5
"""Four scenes allow only 35 distinct draws, too few for a 95% interval."""
_MOST_SCENES_CUBED = 160
_MOST_CELLS, _BLOCK_CELLS = 20_000_000, 500_000

type Counts = Int[np.ndarray, "scenes columns"]
type Replicates = Float[np.ndarray, " draws"]
type Tally = Callable[[Counts], Int[np.ndarray, "rows columns"]]
"""For each row, a count of other rows when scenes are repeated. It is linear in the repeats."""


class SceneBootstrap:
    def __init__(self, scene_names: np.ndarray, draws: int = DRAWS, seed: int = 0) -> None:
        self.scenes, names = pd.factorize(scene_names, sort=True)
        self.size, rows = len(names), len(scene_names)
        chances = np.full(self.size, 1 / self.size)
        counts = np.random.default_rng(seed).multinomial(self.size, chances, draws)
        self.counts: Counts = np.ascontiguousarray(counts.T, np.int32)
        self.members = np.split(
            np.argsort(self.scenes, kind="stable"), np.bincount(self.scenes).cumsum()[:-1]
        )
        self._by_scene = sparse.csr_array((np.ones(rows), (self.scenes, np.arange(rows))))

    def mean(self, values: np.ndarray) -> Replicates:
        return self.total(values) / self.total(np.ones(len(values)))

    def total(self, values: np.ndarray) -> Replicates:
        return (self._by_scene @ values) @ self.counts

    def mean_over_scenes(self, values: Float[np.ndarray, " scenes"]) -> Replicates:
        """Scenes whose value is NaN are left out."""
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(values) @ self.counts / (~np.isnan(values) @ self.counts)

    def tally_total(self, tally: Tally) -> Replicates:
        """The sum of a tally over the drawn rows."""

        def by_scene(counts: Counts) -> np.ndarray:
            return np.hstack([self._by_scene @ tally(block) for block in self._blocks(counts)])

        if self.size > self.counts.shape[1]:
            return (by_scene(self.counts) * self.counts).sum(axis=0)
        return (by_scene(self._each_alone()) @ self.counts * self.counts).sum(axis=0)

    def product_totals(self, x: Tally, y: Tally) -> Float[np.ndarray, "3 draws"]:
        """The sums of x·x, x·y and y·y over the drawn rows."""
        if self.size > _MOST_SCENES_CUBED or self.size * len(self.scenes) > _MOST_CELLS:
            return np.hstack([self._row_by_row(x, y, block) for block in self._blocks(self.counts)])
        first, second = (tally(self._each_alone()) for tally in (x, y))
        counts, totals = self.counts.astype(float), np.zeros((3, self.counts.shape[1]))
        for repeats, rows in zip(counts, self.members, strict=True):
            a, b = first[rows].astype(float), second[rows].astype(float)
            for total, form in zip(totals, (a.T @ a, a.T @ b, b.T @ b), strict=True):
                total += repeats * np.einsum("sd,sd->d", form @ counts, counts)
        return totals

    def _row_by_row(self, x: Tally, y: Tally, counts: Counts) -> np.ndarray:
        a, b, weights = (each.astype(float) for each in (x(counts), y(counts), counts[self.scenes]))
        pairs = ((a, a), (a, b), (b, b))
        return np.stack([np.einsum("rd,rd,rd->d", weights, *pair) for pair in pairs])

    def _each_alone(self) -> Counts:
        return np.eye(self.size, dtype=np.int32)

    def _blocks(self, counts: Counts) -> list[Counts]:
        width = max(4, _BLOCK_CELLS // len(self.scenes))
        return np.array_split(counts, math.ceil(counts.shape[1] / width), axis=1)


def defined(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def interval(values: Replicates, reach: float = PLAIN_REACH) -> tuple[float, float]:
    """The defined draws' percentiles, as far out as so many deviations of a normal distribution."""
    kept = defined(values)
    low, high = np.quantile(kept, ndtr([-reach, reach])) if len(kept) else (math.nan, math.nan)
    return float(low), float(high)


def reach_for(scenes: int) -> float:
    """A 95% interval, in deviations of the draws.

    Draws of a few scenes spread too little, and their spread is itself uncertain: with ten, the
    plain 1.96 misses the truth over twice as often as it should.
    """
    return float(stdtrit(scenes - 1, 0.975)) * math.sqrt(scenes / (scenes - 1))
