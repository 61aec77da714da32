"""Split-half reliability: how well half of the raters agree with the other half."""

import math
from itertools import batched

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from gsiqa.analysis.stats.correlation import is_defined
from gsiqa.runtime.seeds import generator_for

SPLITS = 200
_AT_ONCE = 20
_DENSE_FROM = 0.1
"""The share of cells with a vote from which a dense product is the quicker."""


def split_half_reliability(votes: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """A row for SRCC and one for PLCC; none if no split gives a correlation.

    `halves` is the mean over random splits, and `low` to `high` holds 95% of them. `panel` is
    Spearman and Brown's estimate for two whole panels. Its root, `ceiling`, is the correlation
    that a model which knew the true quality would have with this panel's MOS.
    """
    places = tuple(pd.factorize(votes[column], sort=True)[0] for column in ("rater", "id"))
    sums, seen = csr_array((votes["vote"], places)), csr_array((np.ones(len(votes)), places))
    if len(votes) > _DENSE_FROM * math.prod(seen.shape):
        sums, seen = sums.toarray(), seen.toarray()
    whole_sum, whole_count = sums.sum(axis=0), seen.sum(axis=0)
    rng, found = generator_for("halves", seed), []
    splits = (rng.permutation(seen.shape[0]) % 2 for _ in range(SPLITS))
    for batch in batched(splits, _AT_ONCE, strict=False):
        half = np.array(batch, float)
        for total, count in zip(half @ sums, half @ seen, strict=True):
            with np.errstate(divide="ignore", invalid="ignore"):
                first, second = total / count, (whole_sum - total) / (whole_count - count)
            if not (in_both := (count > 0) & (count < whole_count)).all():
                first, second = first[in_both], second[in_both]
            # What the subtraction rounds must not break a tie.
            first, second = first.round(9), second.round(9)
            if is_defined(first, second):
                found.append((_pearson(_ranks(first), _ranks(second)), _pearson(first, second)))
    rows = []
    for name, values in pd.DataFrame(found, columns=["srcc", "plcc"]).items():
        if len(values):
            mean, (low, high) = values.mean(), values.quantile([0.025, 0.975])
            panel = 2 * mean / (1 + mean) if mean > 0 else 0.0
            rows.append((name, mean, low, high, panel, math.sqrt(panel)))
    return pd.DataFrame(rows, columns=["statistic", "halves", "low", "high", "panel", "ceiling"])


def _ranks(means: np.ndarray) -> np.ndarray:
    """Means of a few grades take few values, so only those are sorted."""
    codes, values = pd.factorize(means, size_hint=1024)
    order, counts = values.argsort(), np.bincount(codes)
    ranks = np.empty(len(values))
    ranks[order] = counts[order].cumsum() - counts[order] / 2
    return ranks[codes]


def _pearson(first: np.ndarray, second: np.ndarray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / math.sqrt((first @ first) * (second @ second)))
