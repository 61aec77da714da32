"""The statistics: their speed against a loop over SciPy.

`python -m benchmarks.analysis`. Times are processor seconds.
"""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.timing import clocked
from gsiqa.analysis.stats.bootstrap import DRAWS, SceneBootstrap
from gsiqa.analysis.stats.breakdown import metrics_table
from gsiqa.cli.main import main as gsiqa
from gsiqa.io.tables.write import as_text

SCORERS, ROWS = 30, 15_200
SCIPY_DRAWS = 10
"""The loop would take minutes, so it is timed on this many resamples of each scorer and scaled."""


def study(
    rng: np.random.Generator, sizes: np.ndarray, noise: np.ndarray, bias: float = 0.5
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Scores, labels and scenes. Each scorer has an offset and a noise level in each scene."""
    scenes, shape = np.repeat(np.arange(len(sizes)), sizes), (len(sizes), len(noise))
    labels = rng.normal(0, 0.5, len(sizes))[scenes] + rng.normal(size=len(scenes))
    levels = noise * rng.lognormal(0, 0.6 * bias, shape)
    errors = rng.normal(size=(len(scenes), len(noise))) * levels[scenes]
    scores = labels[:, None] + rng.normal(0, bias, shape)[scenes] + errors
    return pd.DataFrame(scores).add_prefix("scorer_"), labels, scenes


def measure() -> Iterator[dict[str, object]]:
    rng, noise = np.random.default_rng(0), np.linspace(0.3, 2, SCORERS)
    for rows, count in ((ROWS, 10), (ROWS, 100), (ROWS, 760), (10 * ROWS, 10)):
        scores, labels, scenes = study(rng, np.full(count, rows // count), noise)
        table = pd.DataFrame({"scene": scenes, "subset": "", "mos": labels})
        ours = clocked(partial(metrics_table, table, scores))[1]
        loop = clocked(partial(_scipy_loop, scores, labels, scenes))[1] * DRAWS / SCIPY_DRAWS
        work = f"every figure and interval: {SCORERS} scorers, {rows:,} rows, {count} scenes"
        yield {"work": work, "seconds": ours, "scipy_loop": loop, "ratio": loop / ours}

    scores, labels, scenes = study(rng, np.full(10, ROWS // 10), noise)
    kinds = {"subset": ["geometry", "color", "mix"], "method": list("abcdef")}
    kinds["view"] = ["train", "novel"]
    columns = {name: rng.choice(values, ROWS) for name, values in kinds.items()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        scores.assign(scene=scenes, mos=labels, **columns).to_csv(path, index=False)
        for command in ("correlate", "compare"):
            with contextlib.redirect_stdout(io.StringIO()):
                seconds = clocked(partial(gsiqa, [command, str(path)]))[1]
            work = f"gsiqa {command} on the first, with 3 subsets, 6 methods and 2 views"
            yield {"work": work, "seconds": seconds}


def _scipy_loop(scores: pd.DataFrame, labels: np.ndarray, scenes: np.ndarray) -> None:
    """Only SRCC, PLCC and KRCC, and each resample's rows are found once for all scorers."""
    for counts in SceneBootstrap(scenes, SCIPY_DRAWS).counts.T:
        rows = np.repeat(np.arange(len(labels)), counts[scenes])
        for column in scores.to_numpy().T:
            for statistic in (stats.spearmanr, stats.pearsonr, stats.kendalltau):
                statistic(column[rows], labels[rows])


if __name__ == "__main__":
    print(as_text(pd.DataFrame(measure())))
