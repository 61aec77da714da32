"""How often the intervals and verdicts are wrong, in seeded simulations.

`python -m benchmarks.error_rates [intervals] [scorers] [methods]`
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from gsiqa.analysis.methods.against import corrected_p
from gsiqa.analysis.stats import paired
from gsiqa.analysis.stats.agreement import agreement
from gsiqa.analysis.stats.p1401 import p1401
from gsiqa.io.tables.write import as_text

STUDIES = 1000
FIGURES = ("srcc", "plcc", "krcc", "plcc_fitted", "rmse", "srcc_within_scene")


@dataclass(frozen=True)
class Design:
    """Each scorer has its own offset and noise level in each scene."""

    sizes: np.ndarray
    noise: tuple[float, float] = (0.7, 0.7)
    offsets: float = 0.4
    unevenness: float = 0.25
    votes: bool = False
    """Labels are whole votes from 1 to 5, and scores level off at both ends."""

    def study(
        self, rng: np.random.Generator, copies: int = 1
    ) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        sizes = np.tile(self.sizes, copies)
        scenes, shape = np.repeat(np.arange(len(sizes)), sizes), (len(sizes), 2)
        quality = rng.normal(0, 0.6, len(sizes))[scenes] + rng.uniform(-1.7, 1.7, len(scenes))
        levels = self.noise * rng.lognormal(0, self.unevenness, shape)
        scores = quality[:, None] + rng.normal(0, self.offsets, shape)[scenes]
        scores += rng.normal(size=scores.shape) * levels[scenes]
        if self.votes:
            scores, quality = np.tanh(scores / 2), np.round(quality).clip(-2, 2) + 3
        return pd.DataFrame(scores, columns=["a", "b"]), quality, scenes


DESIGNS = frozendict(
    {
        "6 scenes of 16 rows": Design(np.full(6, 16)),
        "9 scenes of 24 rows": Design(np.full(9, 24)),
        "13 scenes of 24 rows": Design(np.full(13, 24)),
        "21 scenes of 20 rows": Design(np.full(21, 20)),
        "55 scenes of 8 rows": Design(np.full(55, 8)),
        "11 scenes, no scene effects": Design(np.full(11, 60), offsets=0, unevenness=0),
        "11 scenes, strong scene effects": Design(np.full(11, 60), offsets=0.9, unevenness=0.5),
        "12 scenes of 8 to 100 rows": Design(np.geomspace(8, 100, 12).astype(int)),
        "13 scenes, SRCC near 0.95": Design(np.full(13, 24), (0.3, 0.3), offsets=0.2),
        "13 scenes, tied labels, curved": Design(np.full(13, 24), votes=True),
    }
)


def intervals() -> Iterator[dict[str, object]]:
    """How often each interval of `gsiqa correlate` holds the figure of 600,000 rows."""
    for name, design in DESIGNS.items():
        rng, held = np.random.default_rng(1), []
        scores, labels, scenes = design.study(rng, 600_000 // design.sizes.sum())
        truth = vars(agreement(scores["a"].to_numpy(), labels, scenes))
        for _ in range(STUDIES):
            scores, labels, scenes = design.study(rng)
            row = vars(agreement(scores["a"].to_numpy(), labels, scenes))
            held.append({f: row[f"{f}_low"] <= truth[f] <= row[f"{f}_high"] for f in FIGURES})
        yield {"design": name, **pd.DataFrame(held).mean()}


def scorers() -> Iterator[dict[str, object]]:
    """How often `gsiqa compare` calls two scorers different. They are so in the last row only."""
    unequal = {"11 scenes, one twice as noisy": Design(np.full(11, 40), (0.6, 1.2))}
    some = {name: DESIGNS[name] for name in DESIGNS if name.startswith(("6", "11", "12"))}
    for name, design in (some | unequal).items():
        rng, called = np.random.default_rng(2), []
        for _ in range(STUDIES):
            scores, labels, scenes = design.study(rng)
            pairs = paired.compare(scores, labels, scenes)
            theirs = p1401(pairs, scores, labels)["p1401_plcc_fitted_p"][0]
            called.append({"compare": pairs["p_corrected"][0], "p1401": theirs})
        yield {"design": name, **(pd.DataFrame(called) < paired.LEVEL).mean()}


def methods() -> Iterator[dict[str, object]]:
    """How often `gsiqa table --against` gives any verdict, beside Student's test with Holm's
    correction. Of true gains, the share that is found."""
    cases = {
        "normal": (stats.norm(), 0),
        "heavy tails: t(3)": (stats.t(3), 0),
        "skew 1: gamma(4)": (stats.gamma(4), 0),
        "skew 2: exponential": (stats.expon(), 0),
        "skew 6: lognormal": (stats.lognorm(1), 0),
        "a true gain of 1 deviation": (stats.norm(), 1),
        "a true gain of 2 deviations": (stats.norm(), 2),
    }
    for (name, (shape, gain)), scenes in product(cases.items(), (9, 13)):
        row: dict[str, object] = {"differences": name, "scenes": scenes}
        for size in (1, 3):
            rng, studies = np.random.default_rng(3), 200 if gain else 6 * STUDIES // size
            # A method's scorers are correlated by 0.8.
            shared, own = (rng.normal(size=(studies, size, n, scenes)) for n in (1, size))
            gaps = (
                shape.ppf(stats.norm.cdf(0.8**0.5 * shared + 0.2**0.5 * own)) - shape.mean() + gain
            )
            p = stats.ttest_1samp(gaps, 0, axis=-1).pvalue.reshape(studies, -1)
            student = np.apply_along_axis(paired.holm, 1, p) < paired.LEVEL
            ours = np.zeros_like(student)
            for study in np.flatnonzero(student.any(axis=1)):  # ours asks for more than Student's
                ours[study] = corrected_p(gaps[study]).ravel() < paired.LEVEL
            for test, found in (("table", ours), ("student", student)):
                row[f"{test}, {size}×{size}"] = np.mean(found if gain else found.any(axis=1))
        yield row


if __name__ == "__main__":
    parts = {"intervals": intervals, "scorers": scorers, "methods": methods}
    for part in sys.argv[1:] or parts:
        print(as_text(pd.DataFrame(parts[part]())), end="\n\n")
