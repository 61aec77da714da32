"""`gsiqa sample`."""

from pathlib import Path
from typing import Annotated

from gsiqa.cli.parser import option
lazy from gsiqa.datasets.demo.sample import METHODS, SCENES, write_sample


def run(folder: Annotated[Path, option("DIR")], /) -> None:
    """Write generated splats, renders and labels to try the other commands on.

    Args:
        folder: A new or empty folder.
    """
    write_sample(folder)
    print(f"{folder / 'full.ply'}, {folder / 'web.spz'}: a splat, and a compressed copy")
    print(f"{folder / 'output'}: {len(METHODS)} methods on {len(SCENES)} scenes, as 3DGS runs")
    print(f"{folder / 'ratings/labels.csv'}: renders with computed labels, not human scores")
