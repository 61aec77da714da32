"""The scorer interface."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from gsiqa.manifest import Stimulus
from gsiqa.media.base import Kind

Scores = dict[str, float]
"""`score`, and any parts of it."""


@dataclass(frozen=True)
class ScorerInfo:
    name: str
    kinds: tuple[Kind, ...]
    needs_reference: bool
    higher_is_better: bool


class Scorer(Protocol):
    @property
    def info(self) -> ScorerInfo: ...

    def score(self, stimuli: Sequence[Stimulus]) -> Iterator[Scores]:
        """One result for each stimulus, in order."""
