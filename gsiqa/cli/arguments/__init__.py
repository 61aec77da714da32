"""The subcommands' options. Nothing heavy is imported here, so that `--help` answers at once."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

NewCommand = Callable[[str, str, str], ArgumentParser]
"""Takes the command's name, the module of `gsiqa.cli` whose `run` it calls, and its summary."""


def add_out(command: ArgumentParser) -> None:
    command.add_argument(
        "--out", type=Path, metavar="FILE", help="also write the table: .csv, .md or .tex"
    )
