import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from gsiqa.analysis.stats import resampled
from gsiqa.analysis.stats.agreement import agreement
from gsiqa.analysis.stats.bootstrap import SceneBootstrap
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


@pytest.mark.parametrize(("rows", "count"), [(60, 6), (61, 3), (90, 30), (500, 200)])
def test_each_draw_equals_scipy_on_the_repeated_rows(rows, count):
    """The larger counts take the paths for more scenes than draws, and for very many."""
    scores, labels, scenes = tied_sample(count, rows, count)
    scores[::2] += np.random.default_rng(0).normal(size=len(scores[::2]))
    draws = SceneBootstrap(scenes, draws=12)
    repeated = [
        [np.repeat(values, counts[scenes]) for values in (scores, labels)]
        for counts in draws.counts.T
    ]
    for ours, theirs in [
        (resampled.srcc, stats.spearmanr),
        (resampled.plcc, stats.pearsonr),
        (resampled.krcc, stats.kendalltau),
    ]:
        expected = [theirs(x, y)[0] for x, y in repeated]
        assert ours(scores, labels, draws) == pytest.approx(expected, abs=1e-12)


def test_every_interval_is_the_percentiles_of_a_plain_bootstrap():
    scores, labels, scenes = tied_sample(1)
    row, fitted = agreement(scores, labels, scenes), fit_logistic(scores, labels).values
    each = np.array(
        [stats.spearmanr(scores[scenes == s], labels[scenes == s])[0] for s in range(6)]
    )
    counts = SceneBootstrap(scenes).counts.T
    picks = [np.repeat(np.arange(60), repeats[scenes]) for repeats in counts]
    plain = {
        "plcc": [np.corrcoef(scores[i], labels[i])[0, 1] for i in picks],
        "plcc_fitted": [np.corrcoef(fitted[i], labels[i])[0, 1] for i in picks],
        "rmse": [np.sqrt(np.mean((fitted[i] - labels[i]) ** 2)) for i in picks],
        "srcc_within_scene": [np.repeat(each, repeats).mean() for repeats in counts],
    }
    tail = stats.norm.cdf(stats.t.ppf(0.025, 5) * (6 / 5) ** 0.5)
    for name, values in plain.items():
        for found, share in ((row, tail), (agreement(scores, labels, scenes, plain=True), 0.025)):
            ours = [getattr(found, f"{name}_{end}") for end in ("low", "high")]
            assert ours == pytest.approx(np.quantile(values, [share, 1 - share]))
    assert row.plcc_mean == pytest.approx(np.mean(plain["plcc"]))


def test_missing_values_are_counted_and_the_rest_is_measured():
    scores, labels, scenes = tied_sample(0)
    scores[:2], labels[2] = (np.nan, np.inf), np.nan
    row = agreement(scores, labels, scenes)
    assert (row.n, row.missing, row.note) == (57, 3, "3 of 60 rows missing")
    assert row.srcc == pytest.approx(stats.spearmanr(scores[3:], labels[3:])[0])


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
