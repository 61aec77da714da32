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
    counts, places = np.unique(table["n"], return_inverse=True)
    factors = stdtrit(counts - 1, 0.975)
    table.insert(2, "ci95", factors[places] * table["std"] / np.sqrt(table["n"]))
    table["z"] = standardised(votes).groupby("id")["vote"].mean()
    return table.set_axis(table.index.astype(str))


def difference_scores(votes: pd.DataFrame, references: pd.Series) -> pd.DataFrame:
    """`dmos, dmos_std` by id: a rater's vote for the reference less that for the stimulus.

    `references` gives the id of each stimulus's reference, which was rated like any other.
    """
    votes = votes.astype({"id": str})
    anchors = votes.rename(columns={"id": "reference", "vote": "anchor"})
    paired = votes.assign(reference=votes["id"].map(references)).dropna()
    paired = paired.astype({"reference": str}).merge(anchors, on=["reference", "rater"])
    return (
        (paired["anchor"] - paired["vote"]).groupby(paired["id"]).agg(dmos="mean", dmos_std="std")
    )
