"""`gsiqa shrink`."""

import sys
from typing import Annotated, Literal

from gsiqa.cli.options import Cameras, Colour, File, Folder, Size, Splat
from gsiqa.cli.parser import Repeated, option
from gsiqa.cli.values import between
lazy from gsiqa.api.shrink import shrink
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.runtime.hardware import keep_freed_memory
lazy from gsiqa.scoring.shrink import NothingPasses

type Bounds = Repeated[Annotated[str, option("NAME=VALUE")]]


def run(
    splat: Splat,
    /,
    *,
    out: File,
    min: Bounds = (),
    max: Bounds = (),
    scorer: Repeated[str] = (),
    size: Size | None = None,
    cameras: Cameras | None = None,
    frames: Annotated[int, between(int, 1, 20_000)] | None = None,
    background: Colour | None = None,
    spz_version: Literal[3, 4] = 4,
    device: str | None = None,
    weights: Folder | None = None,
) -> None:
    """Write the smallest SPZ or PLY that passes a gate.

    Args:
        out: Ends in .spz or .ply.
        min: Such as psnr=38 or splatqa_worst=7. Default: splatqa's own bound.
        max: Such as dists=0.03 or size_mb=5.
        scorer: A checkpoint or fusion that a bound names, or one more score to print.
        size: Of the views, in pixels.
        frames: The number of views on which the file is checked.
        background: Default: the training run's, or black.
        spz_version: 3 is larger, and opens in older viewers.
        device: For the scorers. Default: the GPU, if there is one.
        weights: Take the metrics' weights from this folder.
    """
    keep_freed_memory()
    try:
        table = shrink(
            splat,
            out,
            min=min,
            max=max,
            scorer=scorer,
            size=size,
            cameras=cameras,
            frames=frames,
            background=background,
            spz_version=spz_version,
            device=device,
            weights=weights,
        )
    except NothingPasses as error:
        print(error, file=sys.stderr)
        sys.exit(3)
    print(f"{as_text(table)}\n\n{table.attrs['conclusion']}")
