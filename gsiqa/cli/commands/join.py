"""`gsiqa join`."""

from pathlib import Path

from gsiqa.datasets.codec_levels import Design
from gsiqa.study import TABLE
from gsiqa.study.folder import Scene, read_rows
from gsiqa.study.join import join, level_of


def run(
    study: Path,
    renders: Path,
    scene: str,
    method: str,
    level: str,
    encoded: list[Path],
    design: Design | None,
) -> None:
    opened = Scene.opened(study, scene)
    design = design or ("single" if opened.record.video else "grid")
    method, found = level_of(design, method, level)
    join(opened, renders, method, found, encoded)
    print(f"Added {method} at level {found.name} {found.setting}".rstrip())
    print(f"{study / TABLE} lists {len(read_rows(study)):,} stimuli.")
