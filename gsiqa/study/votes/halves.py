"""How well half of a panel agrees with the other half, and the ceiling that this sets."""

import math

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from gsiqa.analysis.stats.correlation import plcc, srcc
from gsiqa.runtime.seeds import generator_for

SPLITS = 200


def split_half_agreement(votes: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """A row for SRCC and one for PLCC; none if no split gives a correlation.

    `halves` is the mean over random splits, and `low` to `high` holds 95% of them. `panel` is
    Spearman and Brown's estimate for two whole panels. Its root, `ceiling`, is the correlation
    that a model which knew the true quality would have with this panel's MOS.
    """
    places = tuple(pd.factorize(votes[column], sort=True)[0] for column in ("id", "rater"))
    sums, seen = csr_array((votes["vote"], places)), csr_array((np.ones(len(votes)), places))
    rng, draws = generator_for("halves", seed), []
    for _ in range(SPLITS):
        halves = np.eye(2)[rng.permutation(seen.shape[1]) % 2]
        counts = seen @ halves
        in_both = counts.all(axis=1)
        first, second = ((sums @ halves)[in_both] / counts[in_both]).T
        draws.append((srcc(first, second), plcc(first, second)))
    rows = []
    for name, values in pd.DataFrame(draws, columns=["srcc", "plcc"]).dropna().items():
        if len(values):
            mean, (low, high) = values.mean(), values.quantile([0.025, 0.975])
            panel = 2 * mean / (1 + mean) if mean > 0 else 0.0
            rows.append((name, mean, low, high, panel, math.sqrt(panel)))
    return pd.DataFrame(rows, columns=["statistic", "halves", "low", "high", "panel", "ceiling"])
