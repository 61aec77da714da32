"""What the command line asked of one job."""

from dataclasses import dataclass

from gsiqa.cli.config import Config


@dataclass(frozen=True)
class Request:
    config: Config
    overridden: tuple[str, ...] = ()
    """The keys that the user set."""
    sweep: str | None = None
    """The name of the sweep that this job is a trial of."""
