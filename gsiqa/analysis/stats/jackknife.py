"""Leave out one scene at a time, since the rows of one scene are not independent.

How far a figure moves tells its standard error. For a mean over scenes that is Student's.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from jaxtyping import Float
from scipy.special import stdtrit

MIN_SCENES = 5
"""Fewer say too little about how scenes differ, for any interval or verdict."""
MOST_GROUPS = 100
"""More scenes than this are left out in groups, which is as valid and bounds the work."""

type Rests = Float[np.ndarray, " groups+1"]
"""A figure without each group of scenes in turn, and last with all of them."""
type Scale = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Estimate:
    value: float
    without: Float[np.ndarray, " groups"]
    """Its value without each group. NaN where that is undefined."""
    scenes: int
    freedom: float
    """Degrees of freedom: one less than the scenes, and fewer if some have most of the rows."""

    @classmethod
    def of_mean(cls, per_scene: np.ndarray) -> Estimate:
        """Scenes whose value is NaN do not count."""
        values = defined(per_scene)
        with np.errstate(invalid="ignore"):
            count, total = len(values), values.sum()
            return cls(float(total / count), (total - values) / (count - 1), count, count - 1)

    def __sub__(self, other: Estimate) -> Estimate:
        return replace(self, value=self.value - other.value, without=self.without - other.without)

    @property
    def has_interval(self) -> bool:
        return self.scenes >= MIN_SCENES and len(defined(self.without + self.value)) > 1

    @property
    def pulls(self) -> np.ndarray:
        """Each group's pull on the figure. For a mean, its value less the mean."""
        kept = defined(self.without)
        return (kept.mean() - kept) * (len(kept) - 1)

    @property
    def error(self) -> float:
        return float(self.pulls.std(ddof=1)) / math.sqrt(len(self.pulls))

    def interval(self) -> tuple[float, float]:
        """Student's 95% interval, or NaN where scenes are too few."""
        reach = _student(self.freedom) * self.error if self.has_interval else math.nan
        return self.value - reach, self.value + reach

    def correlation_interval(self) -> tuple[float, float]:
        """On Fisher's scale. A perfect figure without one scene would lie infinitely far out."""
        limit = 1 - max((1 - abs(self.value)) / math.e, 1e-15)
        return self._skewed_interval(lambda r: np.arctanh(np.clip(r, -limit, limit)), np.tanh)

    def error_interval(self) -> tuple[float, float]:
        """On a logarithmic scale."""
        return self._skewed_interval(lambda x: np.log(x.clip(min=self.value / 2 + 1e-300)), np.exp)

    def _skewed_interval(self, forth: Scale, back: Scale) -> tuple[float, float]:
        """A scene that pulls hard to one side suggests unseen ones that pull harder, so that end
        moves out by the first term of the Cornish-Fisher expansion of Student's t."""
        if not self.has_interval:
            return math.nan, math.nan
        scaled = replace(
            self, value=float(forth(np.array(self.value))), without=forth(self.without)
        )
        pulls, count = scaled.pulls, len(scaled.pulls)
        skew = np.mean(pulls**3) / max(pulls.std() ** 3, 1e-100)
        further = scaled.error * skew * (2 * _student(count - 1) ** 2 + 1) / (6 * math.sqrt(count))
        low, high = back(np.add(scaled.interval(), [min(further, 0), max(further, 0)]))
        return min(float(low), self.value), max(float(high), self.value)


class LeaveOneOut:
    def __init__(self, scene_names: np.ndarray) -> None:
        self.scenes, names = pd.factorize(scene_names, sort=True)
        self.groups, self._count = self.scenes % MOST_GROUPS, len(names)
        self.sizes = np.bincount(self.groups)

    def totals(self, values: np.ndarray) -> Rests:
        return values.sum() - self.within(values)

    def means(self, values: np.ndarray) -> Rests:
        rows = len(values) - np.append(self.sizes, 0)
        return self.totals(values) / np.where(rows, rows, np.nan)

    def within(self, values: np.ndarray) -> Rests:
        """The sum over the rows that are left out."""
        return np.bincount(self.groups, values, len(self.sizes) + 1)

    def estimate(self, rests: Rests) -> Estimate:
        effective = self.sizes.sum() ** 2 / np.square(self.sizes).sum()  # Kish
        return Estimate(float(rests[-1]), rests[:-1], self._count, max(effective - 1, 1))


def defined(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _student(freedom: float) -> float:
    return float(stdtrit(freedom, 0.975))
