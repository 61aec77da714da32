"""The types of the parameters that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from gsiqa.cli.parser import Once, Repeated, Several, option
from gsiqa.cli.values import assignment, between, expression, picture_size, table_file

type File = Annotated[Path, option("FILE")]
type Folder = Annotated[Path, option("DIR")]
type OutFolder = Annotated[Folder, option(action=Once)]
type TableIn = Annotated[Path, option("TABLE")]
type TableOut = Annotated[Path, option("FILE", type=table_file)]
type Column = Annotated[str, option("COLUMN")]
type Regex = Annotated[re.Pattern[str], option("REGEX", type=expression)]
type Size = Annotated[tuple[int, int | None], option("W[xH]", type=picture_size)]
type Colour = Annotated[str, option("COLOUR")]
type Scale = Annotated[
    list[float] | None, between(float, -1e9, 1e9), option(("LOW", "HIGH"), nargs=2)
]
type Overrides = Repeated[Annotated[str, option("KEY=VALUE")]]

# These bring their help with them.
type Out = Annotated[
    Repeated[TableOut], option(help="Also write the table: .csv, .md, .tex or .json.")
]
type Report = Annotated[
    Repeated[Path], option(help="A page (.html), or a folder for it, its figures and its tables.")
]
type Tables = Annotated[
    Several[TableIn], option(help="CSV, TSV, XLSX, JSON or a run folder. Several are joined by id.")
]
type Roles = Annotated[
    Repeated[Annotated[tuple[str, str], option("ROLE=HEADER", type=assignment)]],
    option(help="Such as scene=Content."),
]
type Sheet = Annotated[str | None, option(help="The sheet of a workbook.")]
type Root = Annotated[
    str | None, option("DIR", help="Where the table's paths start. Default: its folder.")
]
type Background = Annotated[
    Colour | None, option(help="Behind transparent pixels. Default: the render's own.")
]
type Seed = Annotated[int, option(help="Of the random choices.")]
type Splat = Annotated[
    Path,
    option(
        "SPLAT",
        help="A splat (.ply, .spz, .sog, .glb, .splat, .ksplat, .pt, .gsvq), or a run's folder.",
    ),
]
type Cameras = Annotated[
    Path,
    option(
        help="cameras.json, transforms.json, a COLMAP model, a folder that holds one, or a "
        "nerfstudio run."
    ),
]
type HeldOut = Annotated[File, option(rivals="held out", help="The views not trained on.")]
type Every = Annotated[
    Annotated[int, between(int, 0, 10_000)] | None,
    option(
        rivals="held out",
        help="One view in N by name was held out, or none for 0. Default: as the run says, or 8.",
    ),
]
type StudyDesign = Annotated[
    Literal["grid", "single"],
    option(help="Geometry by colour, as for images, or a parameter at a time, as for videos."),
]


class ReadingOptions(TypedDict, total=False):
    """Of the commands that read tables of scores.

    Args:
        lower_is_better: Declare a column's direction.
        higher_is_better: Likewise.
        only: Keep these rows.
    """

    lower_is_better: Several[Column]
    higher_is_better: Several[Column]
    column: Roles
    only: Several[Annotated[tuple[str, str], option("COLUMN=VALUE", type=assignment)]]
    sheet: Sheet


class FramingOptions(TypedDict, total=False):
    """Of the commands that draw splats.

    Args:
        size: Of each picture, in pixels.
        frames: Along the orbit. Default: 600, or 10 for a study of still pictures.
        up: The orbit's axis. Write a minus as --up=-z.
        elevation: Of the orbit.
        distance: Of the orbit. Below 1 is nearer.
    """

    size: Size
    frames: Annotated[int, between(int, 1, 20_000)]
    up: Literal["x", "y", "z", "-x", "-y", "-z"]
    elevation: Annotated[float, between(float, -89, 89, "DEGREES")]
    distance: Annotated[float, between(float, 0.01, 100, "FACTOR")]
