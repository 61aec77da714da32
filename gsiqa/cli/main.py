"""The `gsiqa` command. A subcommand's module is imported only when it runs."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from gsiqa.cli.console import one_message, quieten_libraries


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="gsiqa",
        description="Quality models for 3D Gaussian Splatting. To train or evaluate one, "
        "use gsiqa-train and gsiqa-eval.",
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=module)
        return added

    listing = command("list", "list_models", "Show every model.")
    listing.add_argument("--out", type=Path, metavar="FILE", help="also write the table as CSV")

    summarize = command("summarize", "summarize", "Pool training runs over folds and seeds.")
    summarize.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run or a sweep")
    summarize.add_argument("--out", type=Path, metavar="FILE", help="also write the table as CSV")
    summarize.add_argument(
        "--predictions", type=Path, metavar="FILE", help="write the out-of-fold predictions as CSV"
    )

    importing = command("import-weights", "import_weights", "Convert an authors' checkpoint.")
    importing.add_argument("model", help="a name from `gsiqa list`")
    importing.add_argument("file", type=Path, help="the authors' weights")
    importing.add_argument(
        "--set",
        dest="overrides",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the recipe, as in network.residual_scale=0.13",
    )
    importing.add_argument("--out", type=Path, required=True, metavar="CKPT")
    return root


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(parser().parse_args(arguments))
    quieten_libraries()
    with one_message():
        import_module(f"gsiqa.cli.{options.pop('module')}").run(**options)
