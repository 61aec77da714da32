import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gsiqa.study.votes.reliability import split_half_reliability
from gsiqa.study.votes.scores import difference_scores, opinion_scores
from gsiqa.study.votes.screening import screen


def long(matrix):
    """From a row for each stimulus and a column for each rater."""
    cells = pd.DataFrame(matrix).stack().dropna().rename_axis(["id", "rater"])
    return cells.rename("vote").reset_index().astype({"id": str})


def panel(seed, stimuli=80, raters=20, gaps=0.2):
    rng = np.random.default_rng(seed)
    votes = rng.uniform(2, 8, (stimuli, 1)) + rng.normal(size=(stimuli, raters))
    votes[:, 0] = rng.uniform(0, 10, stimuli)
    votes[:, 1] += 2.5
    votes[:3] = 10
    return np.where(rng.random(votes.shape) < gaps, np.nan, votes.round())


@pytest.mark.parametrize(("screening", "ddof"), [("bt500", 1), ("sureal", 0)])
def test_screening_counts_as_the_recommendation_does(screening, ddof):
    votes = panel(0)
    high, low = np.zeros((2, 20), int)
    for row in votes[3:]:
        seen = row[~np.isnan(row)]
        is_normal = 2 <= stats.kurtosis(seen, fisher=False) <= 4
        bound = seen.std(ddof=ddof) * (2 if is_normal else 20**0.5)
        high, low = high + (row >= seen.mean() + bound), low + (row <= seen.mean() - bound)
    table = screen(long(votes), screening).sort_index()
    assert table["high"].tolist() == high.tolist() and table["low"].tolist() == low.tolist()
    assert table["votes"].tolist() == (~np.isnan(votes)).sum(axis=0).tolist()
    # The rater who guesses goes, and the one who is only generous stays.
    assert table.index[table["rejected"]].tolist() == [0] and high[1] > 0.05 * 80


def test_outliers_count_against_the_stimuli_that_a_rater_saw():
    votes = np.tile([5.0, 3, 4, 4, 5, 5, 5, 5, 5, 6, 6, 7], (100, 1))
    votes[:2, 0], votes[10:, 0] = (9, 1), np.nan
    assert screen(long(votes)).loc[0].tolist() == [10, 1, 1, True]
    votes[10:, 0] = 5
    assert screen(long(votes)).loc[0].tolist() == [100, 1, 1, False]


def test_scores_with_gaps_are_scipys():
    votes = panel(1)[3:]
    table = opinion_scores(long(votes)).loc[list(map(str, range(len(votes))))]
    n, sem = (~np.isnan(votes)).sum(axis=1), stats.sem(votes, axis=1, nan_policy="omit")
    assert table["mos"].to_numpy() == pytest.approx(np.nanmean(votes, axis=1))
    assert table["ci95"].to_numpy() == pytest.approx(stats.t.interval(0.95, n - 1, 0, sem)[1])
    z = stats.zscore(votes, axis=0, ddof=1, nan_policy="omit")
    assert table["z"].to_numpy() == pytest.approx(np.nanmean(z, axis=1))


def test_dmos_pairs_each_rater_with_their_own_vote_for_the_reference():
    votes = long([[9, 7, np.nan], [5, 4, 0]])
    table = difference_scores(votes, pd.Series({"1": "0"}))
    assert table.loc["1"].tolist() == pytest.approx([3.5, 0.5**0.5])


def test_the_ceiling_is_what_the_true_quality_reaches():
    rng = np.random.default_rng(0)
    votes = rng.normal(size=(1500, 1)) + rng.normal(0, 2, (1500, 8))
    row = split_half_reliability(long(votes)).set_index("statistic").loc["plcc"]
    # Signal 1 and noise 4: four raters' mean has reliability 1/2, and eight raters' 2/3.
    assert row["halves"] == pytest.approx(1 / 2, abs=0.03)
    assert row["ceiling"] == pytest.approx((2 / 3) ** 0.5, abs=0.02)
    assert split_half_reliability(long(votes[:9, :1])).empty
