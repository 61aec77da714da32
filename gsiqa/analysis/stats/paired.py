"""Is one scorer better than another? A paired test over draws of scenes."""

import math
from dataclasses import asdict, dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from gsiqa.analysis.stats import bootstrap, correlation, resampled
from gsiqa.analysis.stats.bootstrap import MIN_SCENES, Replicates, SceneBootstrap

LEVEL = 0.05
TOO_FEW_SCENES, NO_DIFFERENCE = "too few scenes to tell", "no difference shown"
STATISTICS = {
    "srcc": (lambda x, y, _: correlation.srcc(x, y), resampled.srcc),
    "plcc": (lambda x, y, _: correlation.plcc(x, y), resampled.plcc),
    "krcc": (lambda x, y, _: correlation.krcc(x, y), resampled.krcc),
    "srcc_within_scene": (correlation.within_scene_srcc, resampled.within_scene_srcc),
}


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


def compare(
    scores: pd.DataFrame, labels: np.ndarray, scenes: np.ndarray, statistic: str = "srcc"
) -> pd.DataFrame:
    """Every pair of columns, on the rows that both have. Scores must rise with the labels."""
    of_rows, of_draws = STATISTICS[statistic]
    columns = {name: scores[name].to_numpy(float) for name in scores}
    codes = pd.factorize(scenes, sort=True)[0]

    @cache
    def measured(name: str, mask: bytes) -> tuple[float, Replicates | None, int]:
        keep = np.frombuffer(mask, bool)
        x, y, where = columns[name][keep], labels[keep], codes[keep]
        value = of_rows(x, y, where) if correlation.is_defined(x, y) else math.nan
        if statistic == "srcc_within_scene" and len(x):
            each = resampled.srcc_of_each(x, y, pd.factorize(where)[0])
            count = len(bootstrap.defined(each))
        else:
            count = len(np.unique(where))
        testable = count >= MIN_SCENES and not math.isnan(value)
        return value, of_draws(x, y, SceneBootstrap(where)) if testable else None, count

    found = []
    for a, b in combinations(columns, 2):
        keep = np.isfinite(columns[a]) & np.isfinite(columns[b]) & np.isfinite(labels)
        (value_a, draws_a, count_a), (value_b, draws_b, count_b) = (
            measured(name, keep.tobytes()) for name in (a, b)
        )
        row = PairedTest(a, b, value_a - value_b, value_a=value_a, value_b=value_b)
        row.n, row.missing, row.scenes = int(keep.sum()), int((~keep).sum()), min(count_a, count_b)
        if draws_a is not None and draws_b is not None:
            row.low, row.high, row.p = t_test(row.difference, draws_a - draws_b, row.scenes)
            row.undefined_draws = int(np.isnan(draws_a - draws_b).sum())
        found.append(row)
    for row, corrected in zip(found, holm(np.array([row.p for row in found])), strict=True):
        row.p_corrected = corrected
        row.verdict = _verdict(row)
    return pd.DataFrame(map(asdict, found))


def t_test(estimate: float, draws: Replicates, scenes: int) -> tuple[float, float, float]:
    """The 95% interval, and the two-sided p of zero.

    With ten scenes the draws' own percentiles are too narrow, and call equal scorers different
    about twice as often as they should. So the draws give only the standard error.
    """
    spread = float(bootstrap.defined(draws).std())
    error, reach = spread * math.sqrt(scenes / (scenes - 1)), spread * bootstrap.reach_for(scenes)
    # The floor keeps rounding noise from telling two copies of one scorer apart.
    p = 2 * float(stdtr(scenes - 1, -abs(estimate) / max(error, 1e-9)))
    return estimate - reach, estimate + reach, p


def mean_interval(per_scene: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a mean over scenes, or NaN where they are too few."""
    if len(per_scene) < MIN_SCENES:
        return math.nan, math.nan
    draws = SceneBootstrap(np.arange(len(per_scene))).mean_over_scenes(per_scene)
    return t_test(float(per_scene.mean()), draws, len(per_scene))[:2]


def holm(p: np.ndarray) -> np.ndarray:
    """Corrected so that the chance of any false verdict is `LEVEL`. NaN is not a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


def _verdict(row: PairedTest) -> str:
    if math.isnan(row.difference):
        few = row.n < correlation.MIN_ROWS
        return "too few rows in common" if few else "undefined: constant values or tiny scenes"
    if math.isnan(row.p):
        return TOO_FEW_SCENES
    if row.p_corrected >= LEVEL:
        return NO_DIFFERENCE
    return f"{row.a if row.difference > 0 else row.b} is better"
