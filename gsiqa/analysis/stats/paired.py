"""Is one scorer, or one method, better than another? A paired test over scenes."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from gsiqa.analysis.stats import correlation, left_out
from gsiqa.analysis.stats.jackknife import Estimate, LeaveOneOut

LEVEL = 0.05
TOO_FEW_SCENES, NO_DIFFERENCE = "too few scenes to tell", "no difference shown"
type Statistic = Callable[[np.ndarray, np.ndarray, LeaveOneOut], Estimate | np.ndarray]
"""Of all rows, or one value for each scene."""
STATISTICS = frozendict[str, Statistic](
    srcc=left_out.srcc,
    plcc=left_out.plcc,
    krcc=left_out.krcc,
    srcc_within_scene=left_out.srcc_of_each,
)


@dataclass
class PairedTest:
    a: str
    b: str
    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    verdict: str = ""
    p: float = math.nan
    p_corrected: float = math.nan
    value_a: float = math.nan
    value_b: float = math.nan
    n: int = 0
    scenes: int = 0
    missing: int = 0
    undefined_draws: int = 0

    @classmethod
    def of(cls, a: str, b: str, difference: Estimate) -> PairedTest:
        """Student's interval and two-sided p. The verdict awaits `decide`."""
        test = cls(a, b, difference.value, *difference.interval(), scenes=difference.scenes)
        test.p = p_of_zero(difference)
        test.undefined_draws = int(np.isnan(difference.without).sum()) * difference.has_interval
        return test

    def decide(self, p_corrected: float, higher_is_better: bool = True) -> None:
        self.p_corrected = float(p_corrected)
        if math.isnan(p_corrected):
            self.verdict = self.verdict or TOO_FEW_SCENES
        elif p_corrected >= LEVEL:
            self.verdict = NO_DIFFERENCE
        else:
            leader = self.a if (self.difference > 0) == higher_is_better else self.b
            self.verdict = f"{leader} is better"


def p_of_zero(difference: Estimate) -> float:
    if not difference.has_interval:
        return math.nan
    # The floor keeps rounding noise from telling two copies of one thing apart.
    t = abs(difference.value) / max(difference.error, 1e-9)
    return 2 * float(stdtr(difference.freedom, -t))


def holm(p: np.ndarray) -> np.ndarray:
    """Corrected so that the chance of any false verdict is `LEVEL`. NaN is not a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def compare(
    scores: pd.DataFrame, labels: np.ndarray, scenes: np.ndarray, statistic: str = "srcc"
) -> pd.DataFrame:
    """Every pair of columns, on the rows that both have. Scores must rise with the labels."""
    columns = {name: scores[name].to_numpy(float) for name in scores}
    codes = pd.factorize(scenes, sort=True)[0]

    @cache
    def measured(name: str, mask: bytes) -> Estimate | np.ndarray | None:
        keep = np.frombuffer(mask, bool)
        x, y = columns[name][keep], labels[keep]
        defined = correlation.is_defined(x, y)
        return STATISTICS[statistic](x, y, LeaveOneOut(codes[keep])) if defined else None

    found = []
    for a, b in combinations(columns, 2):
        keep = np.isfinite(columns[a]) & np.isfinite(columns[b]) & np.isfinite(labels)
        first, second = (measured(name, keep.tobytes()) for name in (a, b))
        if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
            either_undefined = 0 * (first + second)
            first, second = (Estimate.of_mean(each + either_undefined) for each in (first, second))
        if isinstance(first, Estimate) and isinstance(second, Estimate):
            test = PairedTest.of(a, b, first - second)
        else:
            test = PairedTest(a, b, scenes=len(np.unique(codes[keep])))
        test.value_a, test.value_b = _value(first), _value(second)
        test.n, test.missing = int(keep.sum()), int((~keep).sum())
        if test.n < correlation.MIN_ROWS:
            test.verdict = "too few rows in common"
        elif math.isnan(test.difference):
            test.verdict = "undefined: constant values or tiny scenes"
        found.append(test)
    for test, corrected in zip(found, holm(np.array([test.p for test in found])), strict=True):
        test.decide(corrected)
    return pd.DataFrame(map(asdict, found))


def _value(found: Estimate | np.ndarray | None) -> float:
    found = Estimate.of_mean(found) if isinstance(found, np.ndarray) else found
    return math.nan if found is None else found.value
