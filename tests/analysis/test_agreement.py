import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from gsiqa.analysis.stats import left_out
from gsiqa.analysis.stats.agreement import agreement
from gsiqa.analysis.stats.bootstrap import SceneBootstrap
from gsiqa.analysis.stats.jackknife import LeaveOneOut
from gsiqa.analysis.stats.logistic import fit_logistic


def tied_sample(seed, rows=60, scenes=6):
    rng = np.random.default_rng(seed)
    labels = rng.integers(1, 9, rows).astype(float)
    return np.round(labels + rng.normal(0, 2, rows)), labels, np.arange(rows) % scenes


@given(st.integers(0, 10**6))
def test_correlations_are_scipys(seed):
    scores, labels, scenes = tied_sample(seed, scenes=3)
    row = agreement(scores, labels, scenes)
    assert row.srcc == pytest.approx(stats.spearmanr(scores, labels)[0])
    assert row.plcc == pytest.approx(stats.pearsonr(scores, labels)[0])
    assert row.krcc == pytest.approx(stats.kendalltau(scores, labels, variant="b")[0])
    each = [stats.spearmanr(scores[scenes == s], labels[scenes == s])[0] for s in range(3)]
    assert row.srcc_within_scene == pytest.approx(np.mean(each))
    assert np.isnan(row.srcc_low) and "too few scenes" in row.note


@pytest.mark.parametrize(("rows", "count"), [(60, 6), (61, 3), (500, 200)])
def test_each_resample_equals_scipy_on_its_rows(rows, count):
    """The largest count takes the paths for very many scenes."""
    scores, labels, scenes = tied_sample(count, rows, count)
    scores[::2] += np.random.default_rng(0).normal(size=len(scores[::2]))
    draws, folds = SceneBootstrap(scenes, draws=12), LeaveOneOut(scenes)
    repeated = [np.repeat(np.arange(rows), counts[scenes]) for counts in draws.counts.T]
    rests = [folds.groups != group for group in range(len(folds.sizes))]
    for ours, theirs, samples in [
        (draws.srcc(scores, labels), stats.spearmanr, repeated),
        (draws.plcc(scores, labels), stats.pearsonr, repeated),
        (left_out.srcc(scores, labels, folds).without, stats.spearmanr, rests),
        (left_out.plcc(scores, labels, folds).without, stats.pearsonr, rests),
        (left_out.krcc(scores, labels, folds).without, stats.kendalltau, rests),
    ]:
        assert ours == pytest.approx([theirs(scores[i], labels[i])[0] for i in samples], abs=1e-12)


def test_an_interval_is_the_jackknifes_on_fishers_scale():
    scores, labels, scenes = tied_sample(1)
    rests = [stats.kendalltau(scores[scenes != s], labels[scenes != s])[0] for s in range(6)]
    centre, t = np.arctanh(stats.kendalltau(scores, labels)[0]), stats.t.ppf(0.975, 5)
    pseudo = 6 * centre - 5 * np.arctanh(rests)
    further = stats.skew(pseudo) * (2 * t**2 + 1) / (6 * 6**0.5)
    ends = centre + stats.sem(pseudo) * np.array([min(further, 0) - t, max(further, 0) + t])
    row = agreement(scores, labels, scenes)
    assert [row.krcc_low, row.krcc_high] == pytest.approx(np.tanh(ends))


def test_the_fusion_papers_interval_is_the_percentiles_of_a_plain_bootstrap():
    scores, labels, scenes = tied_sample(1)
    picks = [np.repeat(np.arange(60), each[scenes]) for each in SceneBootstrap(scenes).counts.T]
    draws = [np.corrcoef(scores[i], labels[i])[0, 1] for i in picks]
    row = agreement(scores, labels, scenes, plain=True)
    expected = [*np.quantile(draws, [0.025, 0.975]), np.mean(draws)]
    assert [row.plcc_low, row.plcc_high, row.plcc_mean] == pytest.approx(expected)


def test_perfect_and_nearly_perfect_scorers_keep_narrow_intervals():
    labels, scenes = np.arange(60.0), np.arange(60) // 10
    row = agreement(labels, labels, scenes)
    assert (row.srcc_low, row.srcc_high) == pytest.approx((1, 1))
    assert 0.9 < agreement(labels[[1, 0, *range(2, 60)]], labels, scenes).srcc_low < 1


def test_missing_values_are_counted_and_the_rest_is_measured():
    scores, labels, scenes = tied_sample(0)
    scores[:2], labels[2] = (np.nan, np.inf), np.nan
    row = agreement(scores, labels, scenes)
    assert (row.n, row.missing, row.note) == (57, 3, "3 of 60 rows missing")
    assert row.srcc == pytest.approx(stats.spearmanr(scores[3:], labels[3:])[0])


def test_draws_with_constant_scores_are_counted():
    scenes = np.repeat(np.arange(5), 4)
    given = np.where(scenes == 0, np.arange(20), 0.1), np.arange(20.0), scenes
    assert agreement(*given).undefined_draws == 1
    assert agreement(*given, plain=True).undefined_draws / 1000 == pytest.approx(0.8**5, abs=0.05)


def test_a_scorer_that_runs_the_wrong_way_stays_negative():
    scores, labels, scenes = tied_sample(0)
    row = agreement(-scores, labels, scenes)
    assert max(row.srcc, row.plcc, row.krcc, row.plcc_fitted, row.srcc_high) < 0


def test_the_logistic_fits_as_well_as_curve_fit():
    def curve(x, low, high, centre, slope):
        return low + (high - low) * special.expit((x - centre) * slope)

    rng = np.random.default_rng(0)
    scores = rng.uniform(20, 40, 80)
    labels = curve(scores, 1, 5, 31, 0.6) + rng.normal(0, 0.2, 80)
    best, _ = optimize.curve_fit(curve, scores, labels, p0=(1, 5, 31, 0.6))
    assert fit_logistic(scores, labels).values == pytest.approx(curve(scores, *best), abs=2e-3)


@pytest.mark.parametrize("shape", [lambda x: x, np.exp, np.sqrt])
def test_curves_at_the_logistics_limits_are_fitted(shape):
    scores = np.linspace(0.5, 3, 18)
    assert np.corrcoef(fit_logistic(scores, shape(scores)).values, shape(scores))[0, 1] > 0.999


@pytest.mark.parametrize(
    ("scores", "note"),
    [
        ([], "too few rows"),
        ([np.nan] * 4, "4 of 4 rows missing"),
        ([1, 2], "too few rows"),
        ([2] * 8, "constant"),
        ([1, 3, 2, 4], "logistic fit failed"),
    ],
)
def test_small_and_constant_sets_have_a_defined_answer(scores, note):
    row = agreement(np.array(scores, float), np.arange(len(scores)) * 1.0, np.zeros(len(scores)))
    assert note in row.note and np.isnan(row.plcc_fitted)
