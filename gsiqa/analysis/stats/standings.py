"""The paired tests of many scorers at a glance, with the best scorer first."""

import numpy as np
import pandas as pd

from gsiqa.analysis.stats.paired import LEVEL


def significance_matrix(pairs: pd.DataFrame) -> pd.DataFrame:
    """1 where the row beats the column, -1 where it loses, 0 if neither, NaN where untested."""
    both = _from_both_sides(pairs)
    matrix, order = both.pivot(index="scorer", columns="other", values="sign"), _values(both).index
    return matrix.loc[order, order].rename_axis(index=None, columns=None)


def standings(pairs: pd.DataFrame, statistic: str) -> pd.DataFrame:
    matrix, values = significance_matrix(pairs), _values(_from_both_sides(pairs))
    outcomes = {"beats": 1, "undecided": 0, "loses_to": -1}
    counts = {name: (matrix == sign).sum(axis=1) for name, sign in outcomes.items()}
    return pd.DataFrame({statistic: values, **counts}).reset_index(names="scorer")


def _from_both_sides(pairs: pd.DataFrame) -> pd.DataFrame:
    sign = (np.sign(pairs["difference"]) * (pairs["p_corrected"] < LEVEL)).where(pairs["p"].notna())
    names = ["scorer", "other", "value", "n"]
    return pd.concat(
        pairs[[one, other, f"value_{one}", "n"]].set_axis(names, axis=1).assign(sign=turn * sign)
        for one, other, turn in (("a", "b", 1), ("b", "a", -1))
    )


def _values(both: pd.DataFrame) -> pd.Series:
    """Each scorer's statistic, from the pair in which it has the most rows."""
    fullest = both.sort_values("n", kind="stable").groupby("scorer")["value"].last()
    return fullest.sort_values(ascending=False, kind="stable")
