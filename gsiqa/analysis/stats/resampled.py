"""Each correlation in every draw of scenes: what SciPy gives for the repeated rows, or NaN."""

import numpy as np
import pandas as pd
from scipy import sparse

from gsiqa.analysis.stats.bootstrap import Counts, Replicates, SceneBootstrap

MIN_ROWS = 3
"""Two points always lie on a line."""


def srcc(scores: np.ndarray, labels: np.ndarray, draws: SceneBootstrap) -> Replicates:
    xx, xy, yy = draws.product_totals(_Order(scores, draws).rank, _Order(labels, draws).rank)
    return _ratio(xy, xx, yy)


def plcc(scores: np.ndarray, labels: np.ndarray, draws: SceneBootstrap) -> Replicates:
    x, y = scores - scores.mean(), labels - labels.mean()

    def covariance(a: np.ndarray, b: np.ndarray) -> Replicates:
        return draws.mean(a * b) - draws.mean(a) * draws.mean(b)

    def variance(a: np.ndarray) -> Replicates:
        # In a constant draw the subtraction leaves rounding noise, not zero.
        found = covariance(a, a)
        return np.where(found > 1e-13 * draws.mean(a * a), found, 0)

    return _ratio(covariance(x, y), variance(x), variance(y))


def krcc(scores: np.ndarray, labels: np.ndarray, draws: SceneBootstrap) -> Replicates:
    """Tau-b, from the numbers of tied and of discordant ordered pairs."""
    x, y = _Order(scores, draws), _Order(labels, draws)
    both = _Order(x.place * len(labels) + y.place, draws)
    pairs = draws.total(np.ones(len(scores))) ** 2
    tied_x, tied_y, tied_both = (draws.tally_total(each.tied) for each in (x, y, both))
    discordant = 2 * draws.tally_total(_Inversions(both.place, y.place, draws))
    untied = pairs - tied_x - tied_y + tied_both
    return _ratio(untied - 2 * discordant, pairs - tied_x, pairs - tied_y)


def within_scene_srcc(scores: np.ndarray, labels: np.ndarray, draws: SceneBootstrap) -> Replicates:
    return draws.mean_over_scenes(srcc_of_each(scores, labels, draws.scenes))


def srcc_of_each(scores: np.ndarray, labels: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    """SRCC inside each scene, for scenes numbered from 0."""
    sizes = np.bincount(scenes)
    ranks = pd.DataFrame({"x": scores, "y": labels}).groupby(scenes).rank().to_numpy()
    x, y = ranks.T - (sizes[scenes] + 1) / 2
    xx, xy, yy = (np.bincount(scenes, product) for product in (x * x, x * y, y * y))
    return _ratio(xy, xx * (sizes >= MIN_ROWS), yy)


def _ratio(xy: Replicates, xx: Replicates, yy: Replicates) -> Replicates:
    return np.clip(xy / np.sqrt(np.where(xx * yy > 0, xx * yy, np.nan)), -1, 1)


class _Order:
    def __init__(self, values: np.ndarray, draws: SceneBootstrap) -> None:
        self.place = np.unique(values, return_inverse=True)[1]
        ones = np.ones(len(values), np.int32)
        self._rows_at = sparse.csr_array((ones, (self.place, draws.scenes)))

    def tied(self, counts: Counts) -> np.ndarray:
        return (self._rows_at @ counts)[self.place]

    def rank(self, counts: Counts) -> np.ndarray:
        """Rows below less rows above: twice the mid-rank, centred, and a whole number."""
        tied = self._rows_at @ counts
        up_to = tied.cumsum(axis=0, dtype=np.int32)
        return (2 * up_to - tied - up_to[-1])[self.place]


class _Inversions:
    """For each row, the rows that come earlier and have a greater value.

    Such a pair is counted at the highest bit in which its values differ: among rows that agree
    in all higher bits, it is a 1 ahead of a 0.
    """

    def __init__(self, position: np.ndarray, values: np.ndarray, draws: SceneBootstrap) -> None:
        self._rows, self._levels = len(values), []
        order = np.argsort(position)
        for bit in reversed(range(int(values.max()).bit_length())):
            leading = values[order] >> bit
            one, group = leading % 2 == 1, leading // 2
            ones_ahead = np.cumsum(one) - one
            start = ones_ahead[np.searchsorted(group, group[~one])]
            self._levels.append((draws.scenes[order[one]], order[~one], start, ones_ahead[~one]))
            order = order[np.argsort(leading, kind="stable")]

    def __call__(self, counts: Counts) -> np.ndarray:
        found = np.zeros((self._rows, counts.shape[1]), np.int32)
        for scenes_of_ones, zeros, start, end in self._levels:
            running = np.zeros((len(scenes_of_ones) + 1, counts.shape[1]), np.int32)
            np.cumsum(counts.take(scenes_of_ones, axis=0), axis=0, out=running[1:])
            found[zeros] += running.take(end, axis=0) - running.take(start, axis=0)
        return found
