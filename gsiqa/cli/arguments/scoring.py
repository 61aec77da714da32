"""Commands that score renders."""

from gsiqa.cli.arguments import NewCommand


def add(command: NewCommand) -> None:
    pass
