"""A p-value for a mean over a few scenes that holds when the differences are skewed.

A method that wins a little on most scenes and loses much on a rare one passes Student's test about
twice as often as it should, since nine or thirteen scenes so often lack the rare one.
"""

import math

import numpy as np

from gsiqa.analysis.stats.jackknife import Estimate

DEVIATIONS, BLUR = 4.5, 0.25
"""How much worse than the mean the unseen scene is, and the noise that makes the draws continuous,
both in standard deviations of the differences."""
_CELLS, _FEWEST_DRAWS = 120_000, 2000


def p_with_unseen_scene(mean: Estimate) -> float:
    """A bootstrap-t whose draws also come from one more scene, on which the leader does badly."""
    if not mean.has_interval:
        return math.nan
    if mean.error < 1e-9:
        return 0
    count, rng = mean.scenes, np.random.default_rng(0)
    pulls = math.copysign(1, mean.value) * mean.pulls
    scenes = np.append(np.sort(pulls) / pulls.std(ddof=1), -DEVIATIONS)
    shape = count, max(_CELLS // count, _FEWEST_DRAWS)
    draws = rng.choice(scenes - scenes.mean(), shape) + rng.normal(0, BLUR, shape)
    t = draws.mean(axis=0) / draws.std(axis=0, ddof=1) * math.sqrt(count)
    return min(1, 2 * float(np.mean(t >= abs(mean.value) / mean.error)))
