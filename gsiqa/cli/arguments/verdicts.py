"""Commands that turn scores into conclusions."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from gsiqa.cli.arguments import NewCommand
from gsiqa.cli.arguments.values import assignment, table_file


def add(command: NewCommand) -> None:
    correlate = command("correlate", "correlate", "Measure how scores agree with human labels.")
    _add_tables(correlate, "a column of scores; by default, all")
    _add_list(correlate, "--by", "COLUMN", "break the figures down by this column too")
    correlate.add_argument(
        "--paper", choices=("ieval15k", "vbench"), help="show its printed figures in the report"
    )
    _add_shared(correlate)

    compare = command("compare", "compare", "Test whether one scorer is better than another.")
    _add_tables(compare, "give two or more; by default, all")
    statistics = ("srcc", "plcc", "krcc", "srcc_within_scene")
    compare.add_argument("--statistic", choices=statistics, default="srcc")
    _add_shared(compare)

    fuse = command("fuse", "fuse", "Fuse metrics on some scenes, and test the fusions on others.")
    _add_tables(fuse, "a metric to fuse; by default, DISTS and VMAF")
    fuse.add_argument("--test", type=Path, metavar="TABLE", help="test on this table instead")
    _add_list(fuse, "--test-scene", "SCENE", "test on these scenes only", nargs="+")
    fuse.add_argument(
        "--fold",
        choices=("0", "1", "2", "3", "4", "all"),
        help="the fifth of the scenes to test on (default 0); all holds out each in turn",
    )
    _add_list(fuse, "--save", "FILE", "keep a fusion as a scorer (JSON)", type=Path)
    methods = ("avg_mm", "min_mm", "avg_z", "min_z", "ridge")
    fuse.add_argument("--method", choices=methods, default="ridge", help="which (default ridge)")
    _add_list(fuse, "--use", "COLUMN=SCORER", "the scorer that computes a column", type=assignment)
    _add_shared(fuse)

    codecs = command("codecs", "codecs", "Compare compression methods by size and quality.")
    _add_tables(codecs, "a column for the table of quality and size; by default, all")
    codecs.add_argument("--quality", metavar="COLUMN", help="MOS (the default) or any scorer")
    codecs.add_argument("--anchor", metavar="METHOD", help="give BD-rates against this method")
    codecs.add_argument("--interpolation", choices=("pchip", "akima", "cubic"), default="pchip")
    _add_shared(codecs)


def _add_tables(command: ArgumentParser, scorer_help: str) -> None:
    command.add_argument(
        "tables",
        nargs="+",
        type=Path,
        metavar="TABLE",
        help="CSV, TSV, XLSX, JSON or a run folder; several are joined by id",
    )
    _add_list(command, "--scorer", "COLUMN", scorer_help, nargs="+")


def _add_shared(command: ArgumentParser) -> None:
    reading = command.add_argument_group("reading the tables")
    _add_list(reading, "--lower-is-better", "COLUMN", "declare a direction", nargs="+")
    _add_list(reading, "--higher-is-better", "COLUMN", "likewise", nargs="+")
    _add_list(reading, "--column", "ROLE=HEADER", "such as scene=Content", type=assignment)
    _add_list(reading, "--only", "COLUMN=VALUE", "keep these rows", type=assignment, nargs="+")
    reading.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")

    writing = command.add_argument_group("writing")
    _add_list(
        writing,
        "--out",
        "FILE",
        "the table as CSV, Markdown (.md), LaTeX (.tex) or JSON",
        type=table_file,
    )
    _add_list(
        writing,
        "--report",
        "PATH",
        "a page (.html), or a folder for the page, its figures (PDF, SVG) and its tables",
        type=Path,
    )


def _add_list(to: Any, flag: str, metavar: str, text: str, **options: Any) -> None:
    action = "extend" if "nargs" in options else "append"
    to.add_argument(flag, action=action, default=[], metavar=metavar, help=text, **options)
