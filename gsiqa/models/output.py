"""What a network returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from jaxtyping import Float
from torch import Tensor

from gsiqa.errors import GsiqaError

type Scores = Float[Tensor, " batch"]
type Columns = Float[Tensor, "batch scores"]
"""The main score, then each further one."""


@dataclass(frozen=True)
class Output:
    """One score for each view: `Output(scores)`, or `Output.from_columns` for several."""

    score: Scores
    parts: dict[str, Scores] = field(default_factory=dict)
    """The scores of the network's branches, where it has several."""
    for_loss: dict[str, Scores] = field(default_factory=dict)
    """Other values of each view, which a loss needs and which are never reported."""
    further: dict[str, Output] = field(default_factory=dict)
    """By name, each score of `data.scores`. The loss takes each as it does the main one."""

    @classmethod
    def from_columns(
        cls,
        scores: Columns,
        further_scores: Sequence[str] = (),
        parts: Mapping[str, Columns] = frozendict(),
        for_loss: Mapping[str, Columns | Scores] = frozendict(),
    ) -> Output:
        """From a head with one output for the main score and one for each of `further_scores`.

        `parts` and `for_loss` are split in the same way. A value of shape (batch,), such as a
        penalty on the weights, goes with the main score alone, and so counts once.

        >>> import torch
        >>> Output.from_columns(torch.tensor([[4.0, 2.0]]), ["geometry"]).reported()
        {'score': tensor([4.]), 'geometry': tensor([2.])}
        """
        if scores.shape[1:] != (count := 1 + len(further_scores),):
            raise GsiqaError(
                f"The network gives scores of shape {tuple(scores.shape)}, and not "
                f"(batch, {count}): a column for each of {', '.join(['mos', *further_scores])}."
            )
        if taken := [name for name in further_scores if name in parts]:
            raise GsiqaError(
                f"data.scores: this network reports a branch called {taken[0]}. Rename the column."
            )

        def column(index: int, named: Mapping[str, Tensor]) -> dict[str, Scores]:
            shared = {} if index else {n: v for n, v in named.items() if v.ndim == 1}
            return {n: v[:, index] for n, v in named.items() if v.ndim > 1} | shared

        further = {
            name: cls(scores[:, index], column(index, parts), column(index, for_loss))
            for index, name in enumerate(further_scores, 1)
        }
        return cls(scores[:, 0], column(0, parts), column(0, for_loss), further)

    def reported(self) -> dict[str, Scores]:
        further = {name: output.score for name, output in self.further.items()}
        return {"score": self.score, **self.parts, **further}

    def mapped(self, change: Callable[[Tensor], Tensor]) -> Output:
        return Output(
            change(self.score),
            {name: change(values) for name, values in self.parts.items()},
            {name: change(values) for name, values in self.for_loss.items()},
            {name: output.mapped(change) for name, output in self.further.items()},
        )
