"""Commands that build a quality study."""

from argparse import ArgumentParser
from pathlib import Path

from gsiqa.cli.arguments import NewCommand, stimuli
from gsiqa.cli.arguments.values import assignment, between, expression, table_file


def add(command: NewCommand) -> None:
    stimuli.add(command)
    _add_rate(command("rate", "rate", "Serve a rating test to a browser on this machine."))
    _add_mos(command("mos", "mos", "Screen raters, and turn votes into a label table."))

    describe = command("describe", "describe", "Show how varied a study's scenes and labels are.")
    describe.add_argument("table", type=Path, metavar="TABLE", help="stimuli, rated or not")
    _add_reading(describe, "scene=Content")
    _add_background(describe)
    _add_outs(describe)
    describe.add_argument(
        "--report",
        type=Path,
        metavar="PATH",
        help="a page (.html), or a folder for it and its figures; default: beside the table",
    )


def _add_rate(parser: ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="stimuli and their references")
    parser.add_argument(
        "--votes", type=Path, metavar="DIR", help="default: votes, beside the table"
    )
    practice = parser.add_mutually_exclusive_group()
    practice.add_argument(
        "--practice", type=between(int, 0, 100), default=5, metavar="N", help="default: 5 items"
    )
    practice.add_argument("--practice-table", type=Path, metavar="TABLE", help="practise on these")
    parser.add_argument(
        "--hidden-references", action="store_true", help="have each reference rated too, for DMOS"
    )
    parser.add_argument(
        "--group-size", type=between(int, 1, 10_000), metavar="N", help="default: half an hour's"
    )
    parser.add_argument(
        "--groups", nargs="+", type=between(int, 1, 10**6), metavar="N", help="serve only these"
    )
    _add_background(parser)
    parser.add_argument("--port", type=between(int, 0, 65535), default=8765, help="0 for any")
    parser.add_argument("--seed", type=int, default=0)
    _add_reading(parser, "reference=Original")


def _add_mos(parser: ArgumentParser) -> None:
    parser.add_argument(
        "votes", nargs="+", type=Path, metavar="VOTES", help="a table, or the folder of gsiqa rate"
    )
    parser.add_argument("--table", type=Path, help="the rated table, whose columns are added")
    parser.add_argument(
        "--screening",
        choices=("bt500", "sureal", "none"),
        default="bt500",
        help="with the sample deviation (default), or with the population's as in sureal",
    )
    parser.add_argument("--screen-on", choices=("votes", "z"), default="votes")
    parser.add_argument(
        "--references", type=expression, metavar="REGEX", help="finds each scene's rated reference"
    )
    parser.add_argument(
        "--raters", type=expression, metavar="REGEX", help="the raters' headers or names"
    )
    parser.add_argument(
        "--same-name",
        choices=("refuse", "average", "separate"),
        default="refuse",
        help="one name rates one stimulus in two files: as one person, or as two",
    )
    parser.add_argument(
        "--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="refuse votes outside it"
    )
    parser.add_argument("--seed", type=int, default=0)
    _add_reading(parser, "id=Clip, rater=Who or vote=Mark")
    _add_outs(parser)


def _add_outs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        action="append",
        type=table_file,
        default=[],
        metavar="FILE",
        help="also write the table: .csv, .md, .tex or .json; may be repeated",
    )


def _add_background(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--background", metavar="COLOUR", help="behind transparent pixels (the render's own)"
    )


def _add_reading(parser: ArgumentParser, example: str) -> None:
    parser.add_argument("--root", metavar="DIR", help="where paths start; default: with the table")
    parser.add_argument(
        "--column",
        dest="columns",
        action="append",
        type=assignment,
        default=[],
        metavar="ROLE=HEADER",
        help=f"such as {example}",
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
