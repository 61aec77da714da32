"""Pareto fronts and Bjøntegaard deltas. Quality must be turned so that higher is better."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial
from scipy.interpolate import Akima1DInterpolator, PchipInterpolator

from gsiqa.io.tables.typeset import counted

FEWEST_POINTS = {"pchip": 3, "akima": 3, "cubic": 4}
USUAL_POINTS, GOOD_OVERLAP = 4, 0.75
TOO_SHORT, SHORT = "too short", "short curve"
APART, LOW_OVERLAP = "apart: no overlap in quality", "low overlap"


@dataclass(frozen=True)
class Curve:
    sizes: np.ndarray
    quality: np.ndarray

    def __len__(self) -> int:
        return len(self.sizes)

    def on_front(self) -> np.ndarray:
        """Whether each point is better than all that are no larger. Of equal points, one is."""
        order = np.lexsort((-self.quality, self.sizes))
        best_so_far = np.maximum.accumulate(np.append(-np.inf, self.quality[order]))
        found = np.empty(len(self), bool)
        found[order] = self.quality[order] > best_so_far[:-1]
        return found

    def front(self) -> Curve:
        """It rises in both size and quality, so either is a function of the other."""
        keep = self.on_front()
        return Curve(np.sort(self.sizes[keep]), np.sort(self.quality[keep]))


@dataclass
class Delta:
    bd_rate: float = math.nan
    """Percent more size than the anchor at equal quality; below zero is better."""
    overlap: float = math.nan
    """The quality range that both curves cover, as a share of the range that either covers."""
    bd_quality: float = math.nan
    """The gain in quality at equal size."""
    points: int = 0
    anchor_points: int = 0
    note: str = ""


def bjontegaard(anchor: Curve, test: Curve, interpolation: str = "pchip") -> Delta:
    """Between the two Pareto fronts. Nothing is extrapolated."""
    first, second = anchor.front(), test.front()
    delta, notes = Delta(points=len(second), anchor_points=len(first)), []
    shortest, needed = min(len(first), len(second)), FEWEST_POINTS[interpolation]
    if shortest < needed:
        whose = "the anchor" if len(first) < len(second) else "it"
        notes.append(f"{TOO_SHORT}: {whose} has {shortest} of the {needed} points needed")
    else:
        logs = np.log(first.sizes), np.log(second.sizes)
        qualities = first.quality, second.quality
        gap, delta.overlap = _mean_gap(qualities, logs, interpolation)
        delta.bd_rate = 100 * float(np.expm1(gap))
        delta.bd_quality = _mean_gap(logs, qualities, interpolation)[0]
        if delta.overlap < GOOD_OVERLAP:
            notes.append(LOW_OVERLAP if delta.overlap else APART)
        if shortest < USUAL_POINTS:
            notes.append(f"{SHORT}: {shortest} points")
    if dominated := len(anchor) + len(test) - len(first) - len(second):
        notes.append(f"{counted(dominated, 'dominated point')} left out")
    delta.note = "; ".join(notes)
    return delta


_Pair = tuple[np.ndarray, np.ndarray]


def _mean_gap(xs: _Pair, ys: _Pair, interpolation: str) -> tuple[float, float]:
    """The mean of the second y less the first where both have x, and that range's share."""
    starts, ends = [x[0] for x in xs], [x[-1] for x in xs]
    low, high = max(starts), min(ends)
    if high <= low:
        return math.nan, 0.0
    first, second = (_area(x, y, low, high, interpolation) for x, y in zip(xs, ys, strict=True))
    return (second - first) / (high - low), (high - low) / (max(ends) - min(starts))


def _area(x: np.ndarray, y: np.ndarray, low: float, high: float, interpolation: str) -> float:
    if interpolation == "cubic":
        return float(Polynomial.fit(x, y, 3).integ(lbnd=low)(high))
    through = PchipInterpolator if interpolation == "pchip" else Akima1DInterpolator
    return float(through(x, y).integrate(low, high))
