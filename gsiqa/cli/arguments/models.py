"""Commands about models and their runs."""

from argparse import ArgumentParser
from pathlib import Path

from gsiqa.cli.arguments import NewCommand, add_out
from gsiqa.cli.arguments.values import table_file


def add(command: NewCommand) -> None:
    listing = command("list", "list_models", "Show every model.")
    add_out(listing)

    summarize = command("summarize", "summarize", "Pool training runs over folds and seeds.")
    summarize.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run or a sweep")
    add_out(summarize)
    summarize.add_argument(
        "--predictions",
        type=table_file,
        metavar="FILE",
        help="write the out-of-fold predictions as CSV",
    )

    importing = command("import-weights", "import_weights", "Convert an authors' checkpoint.")
    importing.add_argument("model", help="a name from `gsiqa list`")
    importing.add_argument("file", type=Path, help="the authors' weights")
    _add_set(importing, "change the recipe, as in network.residual_scale=0.13")
    importing.add_argument("--out", type=Path, required=True, metavar="CKPT")

    reproduce = command("reproduce", "reproduce", "Run every row of a paper's table.")
    reproduce.add_argument("paper", choices=("ieval", "vbench"))
    reproduce.add_argument("root", metavar="DATA", help="the data set's folder, or demo")
    reproduce.add_argument("--out", type=Path, metavar="DIR", help="default: runs/reproduce_PAPER")
    reproduce.add_argument(
        "--folds",
        type=int,
        choices=range(1, 6),
        help="folds of the scene split; default: 5, and 1 on the demo",
    )
    reproduce.add_argument(
        "--only", nargs="+", action="extend", default=[], metavar="ROW", help="run just these rows"
    )
    reproduce.add_argument(
        "--scorer",
        dest="scorers",
        action="append",
        default=[],
        metavar="ROW=SCORER",
        help="fill a row with this scorer, as in dists=dists_256",
    )
    _add_set(reproduce, "an override for each run that has the key, as in trainer=ddp")


def _add_set(command: ArgumentParser, summary: str) -> None:
    command.add_argument(
        "--set", dest="overrides", action="append", default=[], metavar="KEY=VALUE", help=summary
    )
