"""The `gsiqa` command. A subcommand's module is imported only when it runs."""

import argparse
from collections.abc import Sequence
from importlib import import_module

from gsiqa.cli.arguments import models, scoring, study, verdicts
from gsiqa.cli.arguments.parser import SuggestingParser
from gsiqa.cli.console import one_message, quieten_libraries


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
    quieten_libraries()
    with one_message():
        import_module(f"gsiqa.cli.{options.pop('module')}").run(**options)
