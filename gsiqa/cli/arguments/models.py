"""Commands about models and their runs."""

from pathlib import Path

from gsiqa.cli.arguments import NewCommand, add_out


def add(command: NewCommand) -> None:
    listing = command("list", "list_models", "Show every model.")
    add_out(listing)

    summarize = command("summarize", "summarize", "Pool training runs over folds and seeds.")
    summarize.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run or a sweep")
    add_out(summarize)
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
