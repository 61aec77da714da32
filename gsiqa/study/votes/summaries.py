"""Tell a row or column of statistics from a rater: 'Max' and 'SD' can be either."""

import re

import numpy as np
import pandas as pd

from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.summaries import names_a_summary

_SHORT_FORM = re.compile(r"min|max|n|z|(sd|sem?|ci|var)\d*")
_BEYOND_CHANCE = 5
"""So many votes do not all equal a statistic by accident."""


def may_be_summary(name: str) -> bool:
    if name.isdigit() or name.endswith(MEDIA_SUFFIXES):  # Most stimuli, and quick to see.
        return False
    return names_a_summary(name) or bool(_SHORT_FORM.fullmatch(simplified(name)))


def summaries(names: pd.Series, across: pd.Series, votes: pd.Series, alone: bool) -> set[str]:
    """The `names` whose votes sum up the other names' votes for each value of `across`.

    A short form is judged by its values, and unless `alone`, only beside another summary.
    """
    suspects = set(filter(may_be_summary, names.unique().tolist()))
    sure = set(filter(names_a_summary, suspects))
    in_company = bool(sure) or {"min", "max"} <= set(map(simplified, suspects))
    if suspects == sure or not (alone or in_company):
        return sure
    rest = votes[~names.isin(suspects)].dropna()
    usual = rest.groupby(across).agg(["min", "max", "count", "mean", "std", "var"])
    whole = bool((rest % 1 == 0).all())

    def is_summary(name: str) -> bool:
        rows = usual.join(votes[names == name].groupby(across).mean().rename("own"), how="inner")
        rows = rows.dropna(subset="own")
        own, short = rows["own"], simplified(name)
        if rows.empty:
            return False
        equalled = {"min": ["min"], "max": ["max"], "n": ["count"]}.get(short, ["std", "var"])
        misses = rows[equalled].sub(own, axis=0).abs()
        if whole and "std" in equalled and (own % 0.5 != 0).any():
            return True
        if not whole and "std" in equalled:
            # Intervals come by many formulas, but all lie nearer to the spread than to the mean.
            return misses.mean().min() < (rows["mean"] - own).abs().mean()
        enough = in_company or len(rows) >= _BEYOND_CHANCE
        return enough and bool(np.isclose(misses, 0).all(axis=0).any())

    return sure | set(filter(is_summary, suspects - sure))
