"""The screening of observers in ITU-R BT.500."""

from typing import Literal

import numpy as np
import pandas as pd

type Screening = Literal["bt500", "sureal", "none"]
"""BT.500 takes the sample deviation, and sureal the population's."""

MOST_OUTLIERS = 0.05
LEAST_BIAS = 0.3
_ROUNDING = 1e-9
"""Whole-number votes often fall exactly on a bound, which rounding must not decide."""


def screen(votes: pd.DataFrame, screening: Screening = "bt500") -> pd.DataFrame:
    """For each rater: `votes`, the outliers `high` and `low`, and whether they are `rejected`.

    A rater goes who often strays, and about as often up as down. One who is only strict stays.
    """
    stimulus, vote = pd.factorize(votes["id"])[0], votes["vote"].to_numpy()
    count = np.bincount(stimulus)
    offset = vote - (np.bincount(stimulus, vote) / count)[stimulus]
    square = offset**2
    second, fourth = (pd.Series(np.bincount(stimulus, v) / count) for v in (square, square**2))
    is_normal = (fourth / second**2).between(2 - _ROUNDING, 4 + _ROUNDING)
    variance = second if screening == "sureal" else second * count / (count - 1)
    bound = np.sqrt(variance * np.where(is_normal, 4, 20)) * (1 - _ROUNDING)
    # Where all agree, the bound is zero, and every vote would be an outlier both ways.
    bound = bound.where(np.sqrt(second) > _ROUNDING).to_numpy()[stimulus]
    marks = {"votes": 1, "high": offset >= bound, "low": offset <= -bound}
    table = pd.DataFrame(marks, votes.index).groupby(votes["rater"], sort=False).sum()
    outliers = table["high"] + table["low"]
    erratic = (table["high"] - table["low"]).abs() / outliers < LEAST_BIAS
    rejected = (outliers / table["votes"] > MOST_OUTLIERS) & erratic
    return table.assign(rejected=rejected & (screening != "none"))
