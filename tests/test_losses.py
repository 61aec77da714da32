import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gsiqa.losses import CorrelationRank, L1Rank
from gsiqa.output import Output


@given(st.integers(0, 10**6), st.integers(3, 9))
def test_correlation_and_rank_by_scipy_and_loops(seed, count):
    scores, target = torch.randn(2, count, generator=torch.Generator().manual_seed(seed)).double()
    rho = stats.pearsonr(scores, target)[0]
    pairs = [(i, j) for i in range(count) for j in range(count)]
    gaps = [
        abs(scores[i] - scores[j])
        for i, j in pairs
        if (scores[i] - scores[j]) * (target[i] - target[j]) < 0
    ]
    rank = sum(gaps) / (count * (count - 1)) / (1 + max(gaps, default=0))
    expected = float((1 - rho) / 4 + (1 - rho**2) / 8 + 0.3 * rank)
    assert CorrelationRank()(Output(scores), target).item() == pytest.approx(expected, abs=1e-6)
    both = Output(0 * scores, {"technical": scores, "aesthetic": scores})
    assert CorrelationRank()(both, target).item() == pytest.approx(2 * expected, abs=1e-6)


@pytest.mark.parametrize(
    ("scores", "target"), [([1.0, 1], [1.0, 2]), ([1.0, 2], [3.0, 3]), ([1.0], [2.0])]
)
def test_constant_batches_have_finite_gradients(scores, target):
    scores = torch.tensor(scores, requires_grad=True)
    CorrelationRank()(Output(scores), torch.tensor(target)).backward()
    assert scores.grad.isfinite().all()


def test_the_hinge_counts_close_pairs_only():
    # Only the first two labels are close, and their scores are 1 apart the wrong way.
    loss = L1Rank()(Output(torch.tensor([2.0, 1, 0])), torch.tensor([1.0, 1.5, 4]))
    assert loss.item() == pytest.approx((1 + 0.5 + 4) / 3 + 1)
