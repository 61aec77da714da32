"""Commands that score renders."""

from pathlib import Path

from gsiqa.cli.arguments import NewCommand
from gsiqa.cli.arguments.values import table_file


def add(command: NewCommand) -> None:
    score = command(
        "score", "score", "Score images, videos, splats or a 3DGS tool's output folder."
    )
    score.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    score.add_argument(
        "--scorer",
        dest="scorers",
        action="append",
        required=True,
        metavar="NAME",
        help="a name from `gsiqa list`, a checkpoint or a saved fusion; repeat it for more",
    )
    score.add_argument("--reference", type=Path, metavar="PATH", help="a file, or a folder of them")
    score.add_argument("--video", action="store_true", help="each folder is one video's frames")
    score.add_argument(
        "--frames", type=int, metavar="N", help="to look at in each video, or views of a splat"
    )
    score.add_argument(
        "--background", metavar="COLOUR", help="behind transparent pixels (the render's own)"
    )
    score.add_argument("--device", help="such as cpu or cuda:1 (the GPU, if there is one)")
    score.add_argument(
        "--precision",
        choices=["auto", "32-true", "bf16-mixed", "16-mixed"],
        help="for checkpoints and language models",
    )
    score.add_argument(
        "--weights", type=Path, metavar="DIR", help="take the metrics' weights from this folder"
    )
    score.add_argument("--endpoint", metavar="URL", help="the server for endpoint:MODEL")
    score.add_argument("--maps", type=Path, metavar="DIR", help="write splatqa's quality maps here")
    score.add_argument(
        "--out",
        action="append",
        default=[],
        type=table_file,
        metavar="FILE",
        help="also write the table: .csv, .md, .tex or .json; repeat it for more",
    )
