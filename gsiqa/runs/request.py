"""What was asked of one job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gsiqa.runs.config import Config, key_of


@dataclass(frozen=True)
class Request:
    config: Config
    arguments: tuple[str, ...] = ()
    """The overrides as the user gave them."""
    sweep: str | None = None
    """The name of the sweep that this job is a trial of."""
    callbacks: Sequence[Any] = ()
    loggers: Sequence[Any] = ()
    scorers: Sequence[Any] = ()
    """These three are objects from Python, which no configuration could hold."""

    @property
    def overridden(self) -> list[str]:
        return [key_of(argument) for argument in self.arguments]


type Job = Callable[[Request], Path]
"""Gives its run folder."""
