import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from gsiqa.stats import bootstrap
from gsiqa.stats.agreement import agreement
from gsiqa.stats.logistic import fit_logistic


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


@pytest.mark.parametrize("seed", range(3))
def test_each_draw_equals_scipy_on_the_repeated_rows(seed):
    scores, labels, scenes = tied_sample(seed)
    counts = bootstrap.scene_draws(6, draws=20, seed=seed)
    drawn = bootstrap.drawn_correlations(scores, labels, scenes, counts)
    for draw in range(20):
        x, y = (np.repeat(v, counts[scenes, draw].astype(int)) for v in (scores, labels))
        assert drawn["srcc"][draw] == pytest.approx(stats.spearmanr(x, y)[0])
        assert drawn["plcc"][draw] == pytest.approx(stats.pearsonr(x, y)[0])


def test_draws_with_constant_scores_are_counted():
    scenes = np.repeat(np.arange(5), 4)
    row = agreement(np.where(scenes == 0, np.arange(20), 0.1), np.arange(20.0), scenes)
    assert row.undefined_draws / 1000 == pytest.approx(0.8**5, abs=0.05)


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
    assert fit_logistic(scores, labels) == pytest.approx(curve(scores, *best), abs=2e-3)


@pytest.mark.parametrize("shape", [lambda x: x, np.exp, np.sqrt])
def test_curves_at_the_logistics_limits_are_fitted(shape):
    scores = np.linspace(0.5, 3, 18)
    assert np.corrcoef(fit_logistic(scores, shape(scores)), shape(scores))[0, 1] > 0.999


@pytest.mark.parametrize(
    ("scores", "note"),
    [([1, 2], "too few rows"), ([2] * 8, "constant"), ([1, 3, 2, 4], "logistic fit failed")],
)
def test_small_and_constant_sets_have_a_defined_answer(scores, note):
    row = agreement(np.array(scores, float), np.arange(len(scores)) * 1.0, np.zeros(len(scores)))
    assert note in row.note and np.isnan(row.plcc_fitted)
