"""Mean opinion scores, their intervals, z-scores and differences from hidden references."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def standardised(votes: pd.DataFrame) -> pd.DataFrame:
    """Each rater's votes at mean 0 and deviation 1. A rater who never varies has none."""
    by_rater = votes.groupby("rater")["vote"]
    varies = by_rater.transform("max") > by_rater.transform("min")
    scores = (votes["vote"] - by_rater.transform("mean")) / by_rater.transform("std")
    return votes.assign(vote=scores)[varies]


def opinion_scores(votes: pd.DataFrame) -> pd.DataFrame:
    """`mos, std, ci95, n, z` by id. ci95 is half the width of Student's interval."""
    table = votes.groupby("id")["vote"].agg(mos="mean", std="std", n="size")
    table.insert(2, "ci95", stdtrit(table["n"] - 1, 0.975) * table["std"] / np.sqrt(table["n"]))
    return table.assign(z=standardised(votes).groupby("id")["vote"].mean())


def difference_scores(votes: pd.DataFrame, references: pd.Series) -> pd.DataFrame:
    """`dmos, dmos_std` by id: a rater's vote for the reference less that for the stimulus.

    `references` gives the id of each stimulus's reference, which was rated like any other.
    """
    anchors = votes.rename(columns={"id": "reference", "vote": "anchor"})
    paired = votes.assign(reference=votes["id"].map(references)).dropna()
    paired = paired.astype({"reference": str}).merge(anchors, on=["reference", "rater"])
    return (
        (paired["anchor"] - paired["vote"]).groupby(paired["id"]).agg(dmos="mean", dmos_std="std")
    )
