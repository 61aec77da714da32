"""`gsiqa join`."""

from pathlib import Path

from gsiqa.datasets.codec_levels import Design
from gsiqa.study import TABLE
from gsiqa.study.folder import Scene, read_rows
from gsiqa.study.join import join


def run(
    study: Path,
    renders: Path,
    scene: str,
    method: str,
    level: str,
    encoded: list[Path],
    design: Design | None,
) -> None:
    method, found = join(Scene.opened(study, scene), renders, method, level, encoded, design)
    print(f"Added {method} at level {found.name} {found.setting}".rstrip())
    print(f"{study / TABLE} lists {len(read_rows(study)):,} stimuli.")
