import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from torch.nn.functional import l1_loss, triplet_margin_loss

from gsiqa.errors import GsiqaError
from gsiqa.models.output import Output
from gsiqa.training.losses import CorrelationRank, Fidelity, L1Rank, MirroredTriplets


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
@pytest.mark.parametrize("loss", [CorrelationRank(), Fidelity(), MirroredTriplets()])
def test_constant_batches_have_finite_gradients(loss, scores, target):
    scores = torch.tensor(scores, requires_grad=True)
    output = Output(scores, for_loss={"mirrored": scores, "inconsistency": 0 * scores})
    loss(output, torch.tensor(target)).backward()
    assert scores.grad.isfinite().all()


def test_the_hinge_counts_close_pairs_only():
    # Only the first two labels are close, and their scores are 1 apart the wrong way.
    loss = L1Rank()(Output(torch.tensor([2.0, 1, 0])), torch.tensor([1.0, 1.5, 4]))
    assert loss.item() == pytest.approx((1 + 0.5 + 4) / 3 + 1)


def test_fidelity_is_the_authors():
    scores, target = torch.tensor([[1.2, 3.4, 2.9, 4.1, 2], [10, 40, 55, 70, 40]])
    assert Fidelity()(Output(scores), target).item() == pytest.approx(0.100173, abs=1e-6)


@given(st.integers(0, 10**6), st.integers(3, 9))
def test_mirrored_triplets_have_the_gradient_of_torchs_triplet_loss(seed, count):
    values = torch.randn(4, count, generator=torch.Generator().manual_seed(seed)).double()
    target, own = values[0], values[1:].requires_grad_()
    (scores, mirrored, gaps), order = own, target.argsort().tolist()

    def triplets(found):
        return sum(
            triplet_margin_loss(
                *found[[anchor, near, far], None],
                abs(target[far] - target[near]).item(),
                p=1,
                eps=0,
            )
            for anchor, near, *_, far in (order, order[::-1])
        )

    one, other = triplets(scores), triplets(mirrored)
    expected = l1_loss(scores, target) + l1_loss(mirrored, target) + 0.05 * (one + other)
    expected += gaps.mean() + (l1_loss(one, other.detach()) + l1_loss(other, one.detach())) / 2
    output = Output(scores, for_loss={"mirrored": mirrored, "inconsistency": gaps})
    found = MirroredTriplets()(output, target)
    torch.testing.assert_close(*(torch.autograd.grad(v, own) for v in (found, expected)))


def test_a_network_that_does_not_mirror_is_refused():
    with pytest.raises(GsiqaError, match="needs a network that mirrors"):
        MirroredTriplets()(Output(torch.zeros(3)), torch.zeros(3))
