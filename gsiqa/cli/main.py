"""The `gsiqa` command. A subcommand's module is imported only when it runs."""

import argparse
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from gsiqa.cli.arguments import models, scoring, study, verdicts
from gsiqa.cli.arguments.parser import SuggestingParser
from gsiqa.cli.console import one_message
from gsiqa.runtime.process import prepare_process
lazy from gsiqa.io.run_files import protect

WRITTEN = {"out", "report", "save", "predictions"}
"""The options that name a file to write."""


def parser() -> argparse.ArgumentParser:
    root = SuggestingParser(
        prog="gsiqa",
        description="Quality models for 3D Gaussian Splatting. To train or evaluate one, "
        "use gsiqa-train and gsiqa-eval.",
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=module)
        return added

    for group in (scoring, verdicts, study, models):
        group.add(command)
    return root


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(parser().parse_args(arguments))
    prepare_process()
    with one_message():
        _protect_inputs(options)
        import_module(f"gsiqa.cli.commands.{options.pop('module')}").run(**options)


def _protect_inputs(options: dict[str, Any]) -> None:

    def paths(names: Iterable[str]) -> list[Path]:
        values = (options[name] for name in names)
        flat = (each for value in values for each in (value if type(value) is list else [value]))
        return [Path(each) for each in flat if isinstance(each, str | Path)]

    protect(paths(options.keys() - WRITTEN), paths(options.keys() & WRITTEN))
