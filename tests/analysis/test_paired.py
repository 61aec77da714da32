import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gsiqa.analysis.stats import paired
from gsiqa.analysis.stats.standings import significance_matrix, standings

SCENES = np.repeat(np.arange(10), 12)


def simulated(rng, noise):
    """Every scorer errs by scene as well as by row."""
    labels = rng.normal(size=len(SCENES))
    errors = rng.normal(size=(10, len(noise)))[SCENES] + rng.normal(size=(len(SCENES), len(noise)))
    return pd.DataFrame(labels[:, None] + errors * noise, columns=list("abc")[: len(noise)]), labels


def test_equal_scorers_are_seldom_called_different():
    rng = np.random.default_rng(0)
    found = [paired.compare(*simulated(rng, [0.5, 0.5]), SCENES)["verdict"][0] for _ in range(500)]
    assert 0.01 <= np.mean(np.array(found) != paired.NO_DIFFERENCE) <= 0.07


def test_within_scenes_the_test_is_students_paired_test():
    scores, labels = simulated(np.random.default_rng(1), [0.5, 0.7])
    found = paired.compare(scores, labels, SCENES, "srcc_within_scene").iloc[0]
    each = [
        [stats.spearmanr(scores[name][s == SCENES], labels[s == SCENES])[0] for s in range(10)]
        for name in "ab"
    ]
    expected = stats.ttest_rel(*each).confidence_interval()
    assert found["difference"] == pytest.approx(np.mean(expected))
    assert (found["low"], found["high"]) == pytest.approx(expected)
    assert found["p"] == pytest.approx(stats.ttest_rel(*each).pvalue)


def test_holms_correction():
    corrected = paired.holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert corrected == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


@pytest.mark.parametrize("statistic", paired.STATISTICS)
def test_gaps_and_constant_scores(statistic):
    scores, labels = simulated(np.random.default_rng(2), [3, 0.05, 1])
    scores.loc[:11, "a"], scores["c"] = np.nan, 1.0
    pairs = paired.compare(scores, labels, SCENES, statistic)
    assert pairs.loc[0, ["verdict", "n", "scenes"]].tolist() == ["b is better", 108, 9]
    assert pairs["verdict"][1:].str.startswith("undefined").all()
    expected = [[np.nan, 1, np.nan], [-1, np.nan, np.nan], [np.nan] * 3]
    np.testing.assert_equal(significance_matrix(pairs).to_numpy(), expected)
    assert standings(pairs, statistic)["scorer"].tolist() == ["b", "a", "c"]
