"""SRCC and PLCC in 1,000 draws of whole scenes, as the fusion paper reports them.

A draw is a count for each scene, so no rows are copied and nothing is sorted twice.
"""

import numpy as np
import pandas as pd
from jaxtyping import Float, Int
from scipy import sparse

from gsiqa.analysis.stats.correlation import from_sums, of_means

DRAWS = 1000
_MOST_SCENES_CUBED = 160
_MOST_CELLS, _BLOCK_CELLS = 20_000_000, 500_000

type Counts = Int[np.ndarray, "scenes columns"]
type Draws = Float[np.ndarray, " draws"]


class SceneBootstrap:
    def __init__(self, scene_names: np.ndarray, draws: int = DRAWS, seed: int = 0) -> None:
        self._scenes, names = pd.factorize(scene_names, sort=True)
        chances = np.full(len(names), 1 / len(names))
        counts = np.random.default_rng(seed).multinomial(len(names), chances, draws)
        self.counts: Counts = np.ascontiguousarray(counts.T, np.int32)

    def plcc(self, scores: np.ndarray, labels: np.ndarray) -> Draws:
        rows = np.bincount(self._scenes) @ self.counts
        return of_means(scores, labels, lambda v: np.bincount(self._scenes, v) @ self.counts / rows)

    def srcc(self, scores: np.ndarray, labels: np.ndarray) -> Draws:
        x, y = _Ranks(scores, self._scenes), _Ranks(labels, self._scenes)
        (size, draws), rows = self.counts.shape, len(scores)
        if size > _MOST_SCENES_CUBED or size * rows > _MOST_CELLS:
            blocks = np.array_split(self.counts, -(-draws // max(4, _BLOCK_CELLS // rows)), axis=1)
            return np.hstack([self._row_by_row(x(each), y(each), each) for each in blocks])
        # Ranks are linear in the counts, so their sums of products are polynomials in them. With
        # few scenes it is far cheaper to find the coefficients than to visit each row in each draw.
        first, second = (ranks(np.eye(size, dtype=np.int32)) for ranks in (x, y))
        counts, totals = self.counts.astype(float), np.zeros((3, draws))
        for scene, repeats in enumerate(counts):
            a, b = (each[self._scenes == scene].astype(float) for each in (first, second))
            for total, form in zip(totals, (a.T @ b, a.T @ a, b.T @ b), strict=True):
                total += repeats * np.einsum("sd,sd->d", form @ counts, counts)
        return from_sums(*totals)

    def _row_by_row(self, x: np.ndarray, y: np.ndarray, counts: Counts) -> Draws:
        a, b, weights = (each.astype(float) for each in (x, y, counts[self._scenes]))
        pairs = ((a, b), (a, a), (b, b))
        return from_sums(*(np.einsum("rd,rd,rd->d", weights, *pair) for pair in pairs))


class _Ranks:
    def __init__(self, values: np.ndarray, scenes: np.ndarray) -> None:
        self._place = np.unique(values, return_inverse=True)[1]
        self._rows_at = sparse.csr_array((np.ones(len(values), np.int32), (self._place, scenes)))

    def __call__(self, counts: Counts) -> Int[np.ndarray, "rows columns"]:
        """Rows below less rows above: twice the mid-rank, centred, and a whole number."""
        tied = self._rows_at @ counts
        up_to = tied.cumsum(axis=0, dtype=np.int32)
        return (2 * up_to - tied - up_to[-1])[self._place]
