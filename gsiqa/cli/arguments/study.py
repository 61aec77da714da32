"""Commands that build a quality study."""

from gsiqa.cli.arguments import NewCommand, stimuli


def add(command: NewCommand) -> None:
    stimuli.add(command)
