"""Commands that build a quality study."""

from gsiqa.cli.arguments import NewCommand


def add(command: NewCommand) -> None:
    pass
