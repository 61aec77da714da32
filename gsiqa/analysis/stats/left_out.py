"""Each correlation with each scene left out: what SciPy gives for the remaining rows, or NaN."""

from itertools import pairwise, starmap

import numpy as np
import pandas as pd

from gsiqa.analysis.stats.correlation import MIN_ROWS, from_sums, of_means
from gsiqa.analysis.stats.jackknife import Estimate, LeaveOneOut, Rests


def plcc(scores: np.ndarray, labels: np.ndarray, folds: LeaveOneOut) -> Estimate:
    return folds.estimate(of_means(scores, labels, folds.means))


def srcc(scores: np.ndarray, labels: np.ndarray, folds: LeaveOneOut) -> Estimate:
    # In order of group, each is a slice.
    order, ends = np.argsort(folds.groups, kind="stable"), np.append(0, folds.sizes.cumsum())
    places = [_places(values[order]) for values in (scores, labels)]
    ranks = [_ranks(np.bincount(place))[place].astype(float) for place in places]
    sums = []
    for gone in (*starmap(slice, pairwise(ends)), slice(0)):
        x, y = (_ranks_without(*each, gone) for each in zip(ranks, places, strict=True))
        sums.append((x @ y, x @ x, y @ y))
    return folds.estimate(from_sums(*np.transpose(sums)))


def krcc(scores: np.ndarray, labels: np.ndarray, folds: LeaveOneOut) -> Estimate:
    """Tau-b, from the numbers of tied and of discordant pairs."""
    x, y, count = _places(scores), _places(labels), len(scores)
    # With the groups set apart in both, no two rows of different groups are tied or discordant.
    own = _partners(*(_places(folds.groups * count + each) for each in (x, y)))

    def remaining(anywhere: np.ndarray, in_group: np.ndarray) -> Rests:
        return anywhere.sum() - folds.within(2 * anywhere - in_group)

    pairs = folds.totals(np.ones(count)) ** 2
    tied_x, tied_y, tied_both, discordant = map(remaining, _partners(x, y), own, strict=True)
    untied = pairs - tied_x - tied_y + tied_both
    return folds.estimate(from_sums(untied - 2 * discordant, pairs - tied_x, pairs - tied_y))


def srcc_of_each(scores: np.ndarray, labels: np.ndarray, folds: LeaveOneOut) -> np.ndarray:
    """Inside each scene."""
    scenes, sizes = folds.scenes, np.bincount(folds.scenes)
    ranks = pd.DataFrame({"x": scores, "y": labels}).groupby(scenes).rank().to_numpy()
    x, y = ranks.T - (sizes[scenes] + 1) / 2
    xy, xx, yy = (np.bincount(scenes, product) for product in (x * y, x * x, y * y))
    return from_sums(xy, xx * (sizes >= MIN_ROWS), yy)


def _places(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _ranks(rows_at: np.ndarray) -> np.ndarray:
    """For each place, rows below less rows above: twice the mid-rank, centred."""
    up_to = rows_at.cumsum()
    return 2 * up_to - rows_at - up_to[-1]


def _ranks_without(ranks: np.ndarray, places: np.ndarray, gone: slice) -> np.ndarray:
    """What the rows that go added to a rank is a staircase, with two steps for each."""
    steps = np.sort(np.concatenate([places[gone], places[gone] + 1]))
    heights = np.arange(len(steps) + 1.0) - len(steps) / 2
    found = ranks - np.repeat(heights, np.diff(steps, prepend=0, append=len(ranks)))[places]
    found[gone] = 0
    return found


def _partners(x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """For each row, the rows that it ties with in x, in y and in both, and those it contradicts."""
    both, count = _places(x * len(x) + y), len(x)
    order, positions = np.argsort(both), np.arange(count)
    # Ties in y are settled by position, so that only discordant pairs are out of order.
    by_value = np.argsort(y[order] * count + positions)
    values, discordant = np.empty_like(x), np.empty_like(x)
    values[by_value] = positions
    discordant[order] = 2 * _greater_ahead(values)[values] + values - positions
    return [*(np.bincount(each)[each] for each in (x, y, both)), discordant]


def _greater_ahead(permutation: np.ndarray) -> np.ndarray:
    """For each value, the greater ones that stand before it.

    A radix sort counts such a pair at the highest bit in which its values differ: among values
    that agree in all higher bits, it is a 1 ahead of a 0.
    """
    values = permutation.astype(np.int32)
    positions, found = np.arange(len(values), dtype=np.int32), np.zeros_like(values)
    for bit in reversed(range(len(values).bit_length())):
        one, start = values >> bit & 1, positions & -(2 << bit)
        ahead = one.cumsum(dtype=np.int32) - one
        ahead -= ahead[start]
        moved = np.where(one, start + (1 << bit) + ahead, positions - ahead).astype(np.intp)
        found[moved], values[moved] = found + ahead * (1 - one), values.copy()
    return found
