"""`gsiqa join`."""

from pathlib import Path
from typing import Annotated

from gsiqa.cli.options import (
    StudyDesign,
)
from gsiqa.cli.parser import Several, option
lazy from gsiqa.study import TABLE
lazy from gsiqa.study.folder import Scene, read_rows
lazy from gsiqa.study.join import join


def run(
    study: Annotated[Path, option("STUDY")],
    renders: Annotated[Path, option("RENDERS")],
    /,
    *,
    scene: str,
    method: str,
    level: str,
    encoded: Several[Path] = (),
    design: StudyDesign | None = None,
) -> None:
    """Add one level of another codec to a study.

    Args:
        study: The folder of `gsiqa compress`.
        renders: A run's folder, pictures, a video or a splat.
        scene: As the study names it.
        method: The codec.
        level: As in `gsiqa levels`.
        encoded: What its size counts. Default: the splat, or HAC's bitstreams.
    """
    method, found = join(Scene.opened(study, scene), renders, method, level, encoded, design)
    print(f"Added {method} at level {found.name} {found.setting}".rstrip())
    print(f"{study / TABLE} lists {len(read_rows(study)):,} stimuli.")
