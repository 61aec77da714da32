"""The `gsiqa` command."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from gsiqa.cli.commands import COMMANDS
from gsiqa.cli.console import one_message
from gsiqa.cli.parser import SuggestingParser, parse
lazy from gsiqa.io.run_files import protect
lazy from gsiqa.runtime.process import prepare_process

WRITTEN = ("out", "report", "save", "predictions")
"""The options that name a file to write."""


def main(arguments: Sequence[str] | None = None) -> None:
    name, *words = (sys.argv[1:] if arguments is None else arguments) or ["--"]
    if name not in COMMANDS:
        _overview().parse_args([name])  # exits, with the help or an error
    run = command(name)
    positional, options = parse(name, run, words)
    prepare_process()
    with one_message():
        read = [*positional, *(options[key] for key in options.keys() - WRITTEN)]
        protect(_paths(read), _paths(map(options.get, WRITTEN)))
        run(*positional, **options)


def command(name: str) -> Callable[..., None]:
    return import_module(f"gsiqa.cli.commands.{name.replace('-', '_')}").run


def _overview() -> SuggestingParser:
    parser = SuggestingParser(
        prog="gsiqa",
        description="Quality models for 3D Gaussian Splatting. To train or evaluate one, "
        "use gsiqa-train and gsiqa-eval.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        commands.add_parser(name, help=(inspect.getdoc(command(name)) or "").partition("\n")[0])
    return parser


def _paths(values: Iterable[object]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, list):
            yield from _paths(value)
        elif isinstance(value, str | Path):
            yield Path(value)
