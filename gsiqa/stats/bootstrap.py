"""Intervals from redrawing whole scenes, since the rows of one scene are not independent.

A draw is a count for each scene, so no rows are copied and nothing is sorted twice.
"""

import math

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

DRAWS = 1000
MIN_SCENES = 5
"""Four scenes allow only 35 distinct draws, too few for a 95% interval."""

Counts = Float[np.ndarray, "scenes draws"]
PerRow = Float[np.ndarray, "rows #draws"]


def scene_draws(scenes: int, draws: int = DRAWS, seed: int = 0) -> Counts:
    counts = np.random.default_rng(seed).multinomial(scenes, np.full(scenes, 1 / scenes), draws)
    return counts.T.astype(float)


def drawn_correlations(
    scores: np.ndarray, labels: np.ndarray, scenes: Int[np.ndarray, " rows"], counts: Counts
) -> dict[str, Float[np.ndarray, " draws"]]:
    """SRCC and PLCC of each draw; NaN where the drawn scores or labels are constant."""
    score_ranks, label_ranks = _Ranks(scores, scenes, counts), _Ranks(labels, scenes, counts)
    srcc, plcc = [], []
    for block in np.array_split(counts, math.ceil(counts.shape[1] / 50), axis=1):
        weights = block[scenes]
        srcc.append(_pearson(score_ranks.under(block), label_ranks.under(block), weights))
        plcc.append(_pearson(scores[:, None], labels[:, None], weights))
    # Ranks are exact, so they tell a constant draw from one with rounding noise.
    undefined = np.isnan(np.concatenate(srcc))
    return {"srcc": np.concatenate(srcc), "plcc": np.where(undefined, np.nan, np.concatenate(plcc))}


def interval(values: np.ndarray) -> tuple[float, float]:
    """The central 95% of the defined draws."""
    defined = values[~np.isnan(values)]
    low, high = np.percentile(defined, (2.5, 97.5)) if len(defined) else (math.nan, math.nan)
    return float(low), float(high)


class _Ranks:
    def __init__(self, values: np.ndarray, scenes: np.ndarray, counts: Counts) -> None:
        distinct, self.place = np.unique(values, return_inverse=True)
        shape = (len(distinct), len(counts))
        self.tally = sparse.csr_array((np.ones(len(values)), (self.place, scenes)), shape=shape)

    def under(self, counts: Counts) -> PerRow:
        """Mid-ranks, less a half, when each scene's rows are repeated by its count."""
        tied = self.tally @ counts
        return (tied.cumsum(axis=0) - tied / 2)[self.place]


def _pearson(x: PerRow, y: PerRow, weights: PerRow) -> np.ndarray:
    def total(*factors: np.ndarray) -> np.ndarray:
        return np.einsum(",".join(["rd"] * (len(factors) + 1)) + "->d", weights, *factors)

    x, y = x - total(x) / total(), y - total(y) / total()
    with np.errstate(invalid="ignore", divide="ignore"):
        return total(x, y) / np.sqrt(total(x, x) * total(y, y))
