"""Training losses. Each sees the whole global batch, in float32."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.errors import GsiqaError
from gsiqa.models.output import Columns, Output, Scores

type Scalar = Float[Tensor, ""]
EPSILON = 1e-8


class Loss(Protocol):
    fixes_scale: ClassVar[bool]
    """False if any rising linear map of the scores does as well; the scale is then fitted."""

    def __call__(self, output: Output, target: Scores) -> Scalar: ...


def total_loss(loss: Loss, output: Output, targets: Columns) -> Scalar:
    """The sum over the main score and each further one, in the order of `further_scores`."""
    outputs = [output, *output.further.values()]
    if len(outputs) != targets.shape[1]:
        raise GsiqaError(
            f"There are {targets.shape[1]} scores to learn, and the network gives {len(outputs)}. "
            "It should return gsiqa.Output.from_columns(scores, further_scores)."
        )
    return torch.stack(list(map(loss, outputs, targets.unbind(1), strict=True))).sum()


@dataclass(frozen=True)
class L1:
    fixes_scale: ClassVar[bool] = True

    def __call__(self, output: Output, target: Scores) -> Scalar:
        return F.l1_loss(output.score, target)


@dataclass(frozen=True)
class Mse:
    fixes_scale: ClassVar[bool] = True

    def __call__(self, output: Output, target: Scores) -> Scalar:
        return F.mse_loss(output.score, target)


@dataclass(frozen=True)
class PenalisedMse:
    """SplatQA's: the network says what its own weights cost."""

    fixes_scale: ClassVar[bool] = True

    def __call__(self, output: Output, target: Scores) -> Scalar:
        return F.mse_loss(output.score, target) + _mean_if_given(output, "penalty")


@dataclass(frozen=True)
class RootMse:
    """For scores of at most 1. The root of what is lost spreads out the nearly flawless rows."""

    fixes_scale: ClassVar[bool] = True
    toe: float = 0.01

    def __call__(self, output: Output, target: Scores) -> Scalar:
        own, wanted = (((1 - each).relu() + self.toe).sqrt() for each in (output.score, target))
        return F.mse_loss(own, wanted) + _mean_if_given(output, "penalty")


@dataclass(frozen=True)
class L1Rank:
    """SimpleVQA's: L1, and a hinge on the pairs whose labels are close."""

    fixes_scale: ClassVar[bool] = True
    close: float = 1.0

    def __call__(self, output: Output, target: Scores) -> Scalar:
        gaps = (target[:, None] - target).abs()
        hard = (gaps > 0) & (gaps < self.close)
        hinge = (_misordered(output.score, target) * hard).sum() / (hard.sum() + EPSILON)
        return F.l1_loss(output.score, target) + hinge


@dataclass(frozen=True)
class CorrelationRank:
    """FAST-VQA's: (1 − ρ)/4 + (1 − ρ²)/8 for Pearson's ρ, and a term for pairs in the wrong order.

    A network with parts, as DOVER, gets the sum of each part's loss.
    """

    fixes_scale: ClassVar[bool] = False
    rank_weight: float = 0.3

    def __call__(self, output: Output, target: Scores) -> Scalar:
        branches = output.parts.values() or [output.score]
        return torch.stack([self._of(scores, target) for scores in branches]).sum()

    def _of(self, scores: Scores, target: Scores) -> Scalar:
        rho = (_standardised(scores) * _standardised(target)).mean()
        wrong, pairs = _misordered(scores, target), max(1, len(target) * (len(target) - 1))
        rank = wrong.sum() / pairs / (1 + wrong.max())
        return (1 - rho) / 4 + (1 - rho**2) / 8 + self.rank_weight * rank


@dataclass(frozen=True)
class MirroredTriplets:
    """TReS's: L1 and relative ranking, for each image and its mirror, and their disagreement."""

    fixes_scale: ClassVar[bool] = True
    rank_weight: float = 0.05
    consistency_weight: float = 1.0

    def __call__(self, output: Output, target: Scores) -> Scalar:
        if "mirrored" not in output.for_loss:
            raise GsiqaError("The loss mirrored_triplets needs a network that mirrors, as tres.")
        views = output.score, output.for_loss["mirrored"]
        errors = torch.stack([F.l1_loss(scores, target) for scores in views])
        ranks = torch.stack([_extreme_triplets(scores, target) for scores in views])
        # The authors pull each view towards a constant copy of the other. These have that gradient.
        gap = _mean_if_given(output, "inconsistency") + (ranks[0] - ranks[1]).abs() / 2
        return errors.sum() + self.rank_weight * ranks.sum() + self.consistency_weight * gap


@dataclass(frozen=True)
class Fidelity:
    """LIQE's: for each pair, 1 − the overlap of the predicted and the true preference."""

    fixes_scale: ClassVar[bool] = False

    def __call__(self, output: Output, target: Scores) -> Scalar:
        # Each chance by itself: 1 − p would lose a small one to rounding.
        chances = torch.special.ndtr(output.score[:, None] - output.score)
        truths = (torch.sign(target[:, None] - target) + 1) / 2
        overlaps = (chances * truths + EPSILON).sqrt()
        pairs = max(1, len(target) * (len(target) - 1) // 2)
        return (1 - overlaps - overlaps.T).triu(1).sum() / pairs


def _mean_if_given(output: Output, name: str) -> Scalar | float:
    """What belongs to the whole network comes with its main score alone."""
    return output.for_loss[name].mean() if name in output.for_loss else 0.0


def _extreme_triplets(scores: Scores, target: Scores) -> Scalar:
    """The best row should lie nearer the second best than the worst, by their labels' gap.

    Likewise from the worst row.
    """
    order, second = target.argsort(stable=True), min(1, len(target) - 1)
    hinges = []
    for rows in (order, order.flip(0)):
        found, labels = scores[rows], target[rows]
        near, far = (found[0] - found[second]).abs(), (found[0] - found[-1]).abs()
        hinges.append(F.relu(near - far + (labels[-1] - labels[second]).abs()))
    return hinges[0] + hinges[1]


def _misordered(scores: Scores, target: Scores) -> Float[Tensor, "batch batch"]:
    """Each pair's gap in scores where it runs against the labels, else zero."""
    return F.relu((scores[:, None] - scores) * torch.sign(target - target[:, None]))


def _standardised(values: Scores) -> Scores:
    centred = values - values.mean()
    # A norm, unlike a square root, has a finite gradient where all values are equal.
    return centred / (torch.linalg.vector_norm(centred) / len(values) ** 0.5 + EPSILON)
