"""Training losses. Each sees the whole global batch, in float32."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.output import Output

Scores = Float[Tensor, " batch"]
Scalar = Float[Tensor, ""]
EPSILON = 1e-8


class Loss(Protocol):
    fixes_scale: ClassVar[bool]
    """False if any rising linear map of the scores does as well; the scale is then fitted."""

    def __call__(self, output: Output, target: Scores) -> Scalar: ...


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


def _misordered(scores: Scores, target: Scores) -> Float[Tensor, "batch batch"]:
    """Each pair's gap in scores where it runs against the labels, else zero."""
    return F.relu((scores[:, None] - scores) * torch.sign(target - target[:, None]))


def _standardised(values: Scores) -> Scores:
    centred = values - values.mean()
    # A norm, unlike a square root, has a finite gradient where all values are equal.
    return centred / (torch.linalg.vector_norm(centred) / len(values) ** 0.5 + EPSILON)
