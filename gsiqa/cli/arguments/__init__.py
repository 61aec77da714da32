"""The subcommands' options. Nothing heavy is imported here, so that `--help` answers at once."""

from argparse import ArgumentParser
from collections.abc import Callable

from gsiqa.cli.arguments.values import table_file

type NewCommand = Callable[[str, str, str], ArgumentParser]
"""Takes the command's name, its module in `gsiqa.cli.commands`, and its summary."""


def add_out(command: ArgumentParser) -> None:
    command.add_argument(
        "--out",
        type=table_file,
        metavar="FILE",
        help="also write the table: .csv, .md, .tex or .json",
    )
