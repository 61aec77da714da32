"""Commands that make a study's stimuli from splats."""

from argparse import ArgumentParser
from pathlib import Path

from gsiqa.cli.arguments import NewCommand, add_out
from gsiqa.cli.arguments.values import between, picture_size

CAMERAS = (
    "cameras.json, transforms.json, a COLMAP model, a folder that holds one, or a nerfstudio run"
)
SPLAT = "a splat (.ply, .spz, .sog, .glb, .splat, .ksplat, .pt, .gsvq), or the folder of a 3DGS run"
DESIGNS = ("grid", "single")
DESIGN = "grid: geometry by colour, as for images; single: a parameter at a time, as for videos"


def add(command: NewCommand) -> None:
    _add_viewpoints(command("viewpoints", "viewpoints", "Choose the views that a study shows."))
    _add_render(command("render", "render", "Draw a splat through cameras or along an orbit."))
    _add_compress(command("compress", "compress", "Make a study's stimuli from trained splats."))
    _add_join(command("join", "join", "Add one level of another codec to a study."))
    levels = command("levels", "levels", "Show every codec's compression levels.")
    levels.add_argument("--design", choices=DESIGNS, default="grid", help=DESIGN)
    add_out(levels)


def _add_viewpoints(parser: ArgumentParser) -> None:
    parser.add_argument("cameras", type=Path, metavar="CAMERAS", help=CAMERAS)
    _add_held_out(parser, None)
    for option, kind in (("--train", "representative training"), ("--novel", "challenging test")):
        text = f"how many {kind} views (default: 10)"
        parser.add_argument(option, type=between(int, 0, 500), default=10, metavar="N", help=text)
    parser.add_argument(
        "--angle",
        choices=("smallest", "printed"),
        default="smallest",
        help="to the nearest training direction (default), or to the farthest, as Eq. 5 is printed",
    )
    parser.add_argument("--seed", type=int, default=0)
    add_out(parser)
    parser.add_argument(
        "--report", type=Path, metavar="PATH", help="plot the cameras: an .html file, or a folder"
    )


def _add_render(parser: ArgumentParser) -> None:
    parser.add_argument("splat", type=Path, metavar="SPLAT", help=SPLAT)
    parser.add_argument("--cameras", type=Path, metavar="PATH", help=CAMERAS)
    parser.add_argument("--views", type=Path, metavar="FILE", help="draw only the views listed")
    parser.add_argument("--orbit", action="store_true", help="an orbit fitted to the cameras")
    parser.add_argument("--out", type=Path, metavar="PATH", help="an .mp4 file, or a folder")
    _add_framing(parser, "600")


def _add_compress(parser: ArgumentParser) -> None:
    parser.add_argument("splats", nargs="+", type=Path, metavar="SPLAT", help=SPLAT)
    parser.add_argument("--out", type=Path, default=Path("study"), metavar="DIR")
    parser.add_argument("--video", action="store_true", help="orbits, and not still pictures")
    parser.add_argument("--trajectory", action="store_true", help="videos that follow the cameras")
    parser.add_argument("--design", choices=DESIGNS, help=DESIGN)
    parser.add_argument(
        "--references-only", action="store_true", help="for a study of other codecs alone"
    )
    parser.add_argument("--seed", type=int, default=0)
    _add_held_out(parser, "+")
    own = parser.add_argument_group("one value for each splat")
    own.add_argument("--scene", nargs="+", metavar="NAME", help="default: the file's or run's name")
    own.add_argument("--cameras", nargs="+", type=Path, metavar="PATH", help=CAMERAS)
    own.add_argument(
        "--views", nargs="+", type=Path, metavar="FILE", help="default: as gsiqa viewpoints chooses"
    )
    own.add_argument(
        "--photos", nargs="+", type=Path, metavar="DIR", help="use photographs as the references"
    )
    levels = parser.add_argument_group("levels, from the worst (gsiqa levels shows the defaults)")
    levels.add_argument("--prune", nargs="+", type=between(float, 0, 0.999), metavar="SHARE")
    for option in ("--shape-codes", "--color-codes"):
        levels.add_argument(option, nargs="+", type=between(int, 1, 8192), metavar="N")
    _add_framing(parser, "10 stills, or 600 for a video")


def _add_join(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="the folder of gsiqa compress")
    parser.add_argument(
        "renders", type=Path, metavar="RENDERS", help="a run's folder, pictures, a video or a splat"
    )
    parser.add_argument("--scene", required=True, metavar="NAME")
    parser.add_argument("--method", required=True, metavar="NAME")
    parser.add_argument("--level", required=True, metavar="NAME", help="as in gsiqa levels")
    parser.add_argument(
        "--encoded",
        nargs="+",
        type=Path,
        default=[],
        metavar="PATH",
        help="what its size counts (default: the splat, or HAC's bitstreams)",
    )
    parser.add_argument("--design", choices=DESIGNS, help=DESIGN)


def _add_held_out(parser: ArgumentParser, lists: str | None) -> None:
    rule = parser.add_mutually_exclusive_group()
    rule.add_argument(
        "--held-out", nargs=lists, type=Path, metavar="FILE", help="the views not trained on"
    )
    rule.add_argument(
        "--every",
        type=between(int, 0, 10_000),
        metavar="N",
        help="one view in N by name was held out (default: as the run says, or 8; 0 for none)",
    )


def _add_framing(parser: ArgumentParser, frames: str) -> None:
    parser.add_argument("--size", type=picture_size, metavar="W[xH]")
    parser.add_argument("--background", metavar="COLOUR", help="default: the run's, or black")
    orbit = parser.add_argument_group("the orbit")
    orbit.add_argument(
        "--frames", type=between(int, 1, 20_000), metavar="N", help=f"default: {frames}"
    )
    orbit.add_argument(
        "--up", choices=("x", "y", "z", "-x", "-y", "-z"), help="write a minus as --up=-z"
    )
    orbit.add_argument("--elevation", type=between(float, -89, 89), metavar="DEGREES")
    orbit.add_argument(
        "--distance", type=between(float, 0.01, 100), metavar="FACTOR", help="below 1 is nearer"
    )
