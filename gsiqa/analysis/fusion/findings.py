"""How fusions did on held-out scenes, beside the single metrics."""

import numpy as np
import pandas as pd

from gsiqa.analysis.findings import Findings, directions_of
from gsiqa.analysis.fusion.calibrate import METHODS
from gsiqa.analysis.fusion.held_out import FusionTest
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.analysis.stats import correlation, paired

RIDGE_PAIRS = "ridge against the others"


def judge_fusions(test: FusionTest) -> Findings:
    tested, ridge = test.tested, test.fusions["ridge"]
    weights = ", ".join(f"{term.metric} {term.weight:.3f}" for term in ridge.terms)
    scenes, fused = sorted(set(tested.scenes)), ", ".join(ridge.metrics)
    listed = f": {', '.join(scenes)}" if len(scenes) <= 12 and any(scenes) else ""
    penalty = f"penalty {ridge.penalty:g}"
    facts = {
        "Fused": fused,
        **directions_of(tested),
        "Calibration": "the other folds, for each fold"
        if test.crossed
        else test.calibration.describe(),
        "Test": tested.describe() + listed,
        f"Ridge{' on all rows' * test.crossed}": f"{weights} on z-scores; {penalty}",
    }
    return Findings(
        f"Fusion of {fused}",
        tested.measure(plain_intervals=True),
        facts,
        [*test.calibration.notes, *tested.notes],
        {RIDGE_PAIRS: _ridge_against_the_rest(tested)},
    )


def _ridge_against_the_rest(tested: ScoreTable) -> pd.DataFrame:
    """Ridge, `avg_mm` and the best single metric. Choosing it on the test rows favours it."""
    turned, labels = tested.turned(), tested.labels

    def srcc(name: str) -> float:
        keep = np.isfinite(turned[name].to_numpy() + labels)
        return np.nan_to_num(correlation.srcc(turned[name][keep], labels[keep]), nan=-2)

    best = max(tested.scorers[len(METHODS) :], key=srcc)
    return paired.compare(turned[["ridge", "avg_mm", best]], labels, tested.scenes)
