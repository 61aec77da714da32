"""Commands that turn scores into conclusions."""

from gsiqa.cli.arguments import NewCommand


def add(command: NewCommand) -> None:
    pass
