"""What the command line asked of one job."""

from collections.abc import Callable
from dataclasses import dataclass

from gsiqa.runs.config import Config
from gsiqa.runs.config import key_of


@dataclass(frozen=True)
class Request:
    config: Config
    arguments: tuple[str, ...] = ()
    """The overrides as the user gave them."""
    sweep: str | None = None
    """The name of the sweep that this job is a trial of."""

    @property
    def overridden(self) -> list[str]:
        return [key_of(argument) for argument in self.arguments]


type Job = Callable[[Request], float | None]
"""Gives the validation SRCC, where there is one."""
