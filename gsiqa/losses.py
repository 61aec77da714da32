"""Training losses. Each sees the whole global batch, in float32."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.output import Output

Scores = Float[Tensor, " batch"]
Scalar = Float[Tensor, ""]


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
