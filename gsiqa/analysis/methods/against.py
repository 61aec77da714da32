"""Each method against one, scene by scene."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
from jaxtyping import Float

from gsiqa.analysis.methods.layout import digits
from gsiqa.analysis.methods.scene_means import SceneMeans
from gsiqa.analysis.stats import paired
from gsiqa.analysis.stats.jackknife import Estimate
from gsiqa.analysis.stats.unseen_scene import p_with_unseen_scene
from gsiqa.io.tables.typeset import Table, abridged, number

FIGURES = ["difference", "verdict", "low", "high", "wins", "losses", "scenes", "p", "p_corrected"]


def verdicts(means: SceneMeans, against: str) -> pd.DataFrame:
    """A row for each other method and scorer, on the scenes that both have."""
    values = means.values[means.scorers].where(means.is_measured, axis=0)
    methods = [method for method in means.methods if method != against]
    gaps = np.array([(values.xs(method) - values.xs(against)).T for method in methods])
    rows = []
    for (m, s), corrected in np.ndenumerate(corrected_p(gaps)):
        rises = means.rises[scorer := means.scorers[s]]
        test = paired.PairedTest.of(methods[m], against, Estimate.of_mean(gaps[m, s]))
        test.verdict = "" if test.scenes else "no scene in common"
        test.decide(corrected, rises)
        gains = gaps[m, s] if rises else -gaps[m, s]
        counts = {"wins": (gains > 0).sum(), "losses": (gains < 0).sum()}
        rows.append({"method": test.a, "scorer": scorer, **asdict(test), **counts})
    return pd.DataFrame(rows)[["method", "scorer", *FIGURES]]


def corrected_p(gaps: Float[np.ndarray, "methods scorers scenes"]) -> np.ndarray:
    """Student's p is corrected for all tests. A rare bad scene harms all of a method's scores at
    once, so the p that allows for one is corrected for the number of methods. The larger counts."""
    means = [[Estimate.of_mean(each) for each in method] for method in gaps]
    student = np.array([[paired.p_of_zero(each) for each in method] for method in means])
    skewed = np.array([[p_with_unseen_scene(each) for each in method] for method in means])
    of_all = paired.holm(student.ravel()).reshape(student.shape)
    return np.maximum(of_all, np.apply_along_axis(paired.holm, 0, skewed))


def as_table(
    found: pd.DataFrame, means: SceneMeans, against: str, names: Mapping[str, str]
) -> Table:
    found = found[found["scenes"] > 0]
    gap, low, high = (_signed(found, end, means) for end in ("difference", "low", "high"))
    ends = zip(low, high, found["low"].notna(), strict=True)
    columns = {
        "Method": found["method"],
        "Scorer": found["scorer"].map(names),
        "Difference": gap,
        "95% interval": [f"{a} to {b}" if known else a for a, b, known in ends],
        **{name.title(): found[name] for name in ("wins", "losses", "scenes")},
        "p, corrected": found["p_corrected"],
        "Verdict": found["verdict"],
    }
    caption = (
        f"Each method less {against}, on the scenes that both have. The interval is Student's, for "
        "one difference alone. The verdict is also corrected for skew and for the number of tests. "
        "That no difference is shown does not mean that there is none."
    )
    return Table(f"Against {against}", pd.DataFrame(columns), caption)


def conclusion(
    found: pd.DataFrame, means: SceneMeans, against: str, names: Mapping[str, str]
) -> str:
    if not found["p"].count():
        return f"No method shares enough scenes with {against} for a verdict."
    gains = zip(found["scorer"], _signed(found, "difference", means), strict=True)
    found = found.assign(gain=[f"{names[scorer]} ({gain})" for scorer, gain in gains])
    clauses, undecided = [], []
    for method, own in found.dropna(subset="p").groupby("method", sort=False):
        sides = {
            side: own["gain"][own["verdict"] == f"{winner} is better"]
            for side, winner in (("better", method), ("worse", against))
        }
        if said := [f"{side} in {abridged(each)}" for side, each in sides.items() if len(each)]:
            clauses.append(f"{method} is {' but '.join(said)}")
        else:
            undecided.append(str(method))
    if len(clauses) > 5:
        clauses[4:] = [f"{len(clauses) - 4} more methods differ"]
    clauses += [f"no difference is shown for {abridged(undecided)}"] * bool(undecided)
    return f"Against {against}, {'; '.join(clauses)}."


def _signed(found: pd.DataFrame, column: str, means: SceneMeans) -> list[str]:
    """With one digit more than the table has."""
    values = zip(found[column], found["scorer"], strict=True)
    return ["+" * (value > 0) + number(value, digits(means, name) + 1) for value, name in values]
