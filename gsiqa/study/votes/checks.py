"""Votes that lie off the scale, or that come twice."""

from collections.abc import Sequence

import pandas as pd

from gsiqa.errors import GsiqaError, listing
from gsiqa.study.votes.one_table import SameName

_PAIR = ["id", "rater"]


def check_scale(votes: pd.DataFrame, scale: Sequence[float] | None) -> None:
    """With no scale given, catch a 55 for a 5, a 99 for a gap, or a column of something else."""
    if scale:
        low, high = sorted(scale)
        title = f"Votes outside the scale of {low:g} to {high:g}"
    else:
        usual = votes.groupby("rater")["vote"].agg(["min", "max", "count"]).median()
        span = usual["max"] - usual["min"]
        if usual["count"] < 3 or not span:
            return
        # However alike most raters vote, the whole of a usual scale is open to the rest.
        low = min(usual["min"] - 3 * span, 0)
        high = max(usual["max"] + 3 * span, 10 if usual["max"] <= 10 else 100)
        title = (
            f"Most raters' votes are from {usual['min']:g} to {usual['max']:g}. If these are votes "
            "too, give --scale LOW HIGH"
        )
    if len(wrong := votes[~votes["vote"].between(low, high)]):
        causes = [f"{v.file}, row {v.row}, {v.rater}: {v.vote:g}" for v in wrong.itertuples()]
        raise GsiqaError(listing(title, causes))


def one_vote_each(votes: pd.DataFrame, same_name: SameName, notes: list[str]) -> pd.DataFrame:
    """A copy counts once, and a repeat is averaged. Across files, it may be by a namesake."""
    if not votes.duplicated(_PAIR).any():
        return votes
    if "time" in votes:
        copies = votes.duplicated([*_PAIR, "vote", "time"]) & (votes["time"].fillna("") != "")
        if copies.any():
            files = ", ".join(votes["file"][copies].unique())
            notes.append(f"{copies.sum():,} vote(s) are copies, and count once: {files}.")
            votes = votes[~copies]
    clashes = votes[votes.groupby(_PAIR)["file"].transform("nunique") > 1]
    if len(clashes) and same_name == "refuse":
        causes = [
            f"{rater}: {' and '.join(files.unique())}"
            for rater, files in clashes.groupby("rater")["file"]
        ]
        raise GsiqaError(
            listing("Names that rate one stimulus in two files", causes)
            + "\n--same-name separate counts each file's as a rater. --same-name average takes "
            "them for one who rated twice."
        )
    if same_name == "separate":
        names, files = votes["rater"].astype(str), votes["file"].astype(str)
        names = names.mask(votes["rater"].isin(clashes["rater"]), names + " (" + files + ")")
        votes = votes.assign(rater=names.astype("category"))
    if (repeats := votes.duplicated(_PAIR)).any():
        notes.append(
            f"{repeats.sum():,} vote(s) repeat a rater's earlier one for a stimulus, and were "
            "averaged with it. If these are different people, give them different names."
        )
    return votes.assign(vote=votes.groupby(_PAIR)["vote"].transform("mean"))[~repeats]
