"""Split-half reliability: how well half of the raters agree with the other half."""

import math
from itertools import batched

import numpy as np
import pandas as pd
lazy from scipy.sparse import csr_array

from gsiqa.runtime.seeds import generator_for

SPLITS = 200
_AT_ONCE = 20
_LEAST_STIMULI = 3
_DENSE_FROM = 0.1
"""The share of cells with a vote from which a dense product is the quicker."""


def split_half_reliability(votes: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """A row for SRCC and one for PLCC; none if no split gives a correlation.

    `halves` is the mean over random splits, and `low` to `high` holds 95% of them. `panel` is
    Spearman and Brown's estimate for two whole panels. Its root, `ceiling`, is the correlation
    that a model which knew the true quality would have with this panel's MOS.
    """
    places = tuple(pd.factorize(votes[column], sort=True)[0] for column in ("rater", "id"))
    values = votes["vote"].to_numpy()
    # Single precision is quicker, and adds whole votes exactly.
    values = values.astype(np.float32) if (values == values.astype(np.int8)).all() else values
    sums, seen = _by_rater(values, places), _by_rater(np.ones_like(values), places)
    whole_sum, whole_count = sums.sum(axis=0), seen.sum(axis=0)
    rng, found = generator_for("halves", seed), []
    splits = (rng.permutation(seen.shape[0]) % 2 for _ in range(SPLITS))
    for batch in batched(splits, _AT_ONCE, strict=False):
        half = np.array(batch, values.dtype)
        for total, count in zip(half @ sums, half @ seen, strict=True):
            with np.errstate(divide="ignore", invalid="ignore"):
                first, second = total / count, (whole_sum - total) / (whole_count - count)
            if not (in_both := (count > 0) & (count < whole_count)).all():
                first, second = first[in_both], second[in_both]
            if len(first) >= _LEAST_STIMULI:
                found.append(list(map(np.dot, _standard(first), _standard(second), strict=True)))
    rows = []
    for name, each in pd.DataFrame(found, columns=["srcc", "plcc"]).dropna().items():
        if len(each):
            mean, (low, high) = each.mean(), each.quantile([0.025, 0.975])
            panel = 2 * mean / (1 + mean) if mean > 0 else 0.0
            rows.append((name, mean, low, high, panel, math.sqrt(panel)))
    return pd.DataFrame(rows, columns=["statistic", "halves", "low", "high", "panel", "ceiling"])


def _by_rater(values: np.ndarray, places: tuple[np.ndarray, ...]) -> np.ndarray | csr_array:
    shape = [int(place.max()) + 1 for place in places]
    if len(places[0]) < _DENSE_FROM * math.prod(shape):
        return csr_array((values, places))
    dense = np.zeros(shape, values.dtype)
    dense[places] = values
    return dense


def _standard(means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their ranks and values, centred and of length 1, so that a dot product is a correlation.

    Means of a few grades take few values, and the work is done on those.
    """
    codes, distinct = pd.factorize(means, size_hint=1024)
    # What a sum rounds must not break a tie.
    values, places = np.unique(distinct.astype(float).round(9), return_inverse=True)
    counts = np.bincount(places, np.bincount(codes))
    both = np.array([counts.cumsum() - counts / 2, values])
    both -= np.average(both, axis=1, weights=counts, keepdims=True)
    both /= np.sqrt(both**2 @ counts)[:, None] if len(values) > 1 else math.nan
    return both[0, places][codes], both[1, places][codes]
