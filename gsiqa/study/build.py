"""Build a study's stimuli from trained scenes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from gsiqa.datasets.codec_levels import Design
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import spelling_key
from gsiqa.runtime.progress import say
from gsiqa.splat.paths import splat_files
from gsiqa.study.folder import read_rows
from gsiqa.study.own_levels import add_own, own_levels
from gsiqa.study.scenes import SceneOptions, add_scene
from gsiqa.study.trained_scene import TrainedScene


def build_study(
    study: Path,
    scenes: Sequence[tuple[TrainedScene, SceneOptions]],
    design: Design,
    values: Mapping[str, Sequence[float] | None],
    references_only: bool = False,
) -> pd.DataFrame:
    """`values` replace those of the design's parameters. Gives the scenes' levels."""
    levels = own_levels(design, values)
    names = [trained.name for trained, _ in scenes]
    if len(set(map(spelling_key, names))) < len(names):
        raise GsiqaError(
            f"The scenes' names repeat ({', '.join(names)}). Give each its own with --scene."
        )
    for trained, options in scenes:
        gaussians = trained.read()
        megabytes = sum(file.stat().st_size for file in splat_files(trained.splat)) / 1e6
        say(f"{trained.name}: {len(gaussians):,} Gaussians in {megabytes:.2f} MB")
        scene = add_scene(study, trained, gaussians, options)
        if references_only:
            say(f"Cameras and references: {scene.folder}")
        else:
            add_own(scene, gaussians, levels, options.seed)
    rows = read_rows(study)[["scene", "method", "level", "subset", "size_mb", "setting"]]
    return rows[rows["scene"].isin(names)].drop_duplicates()


def one_for_each[Value](
    option: str, values: Sequence[Value] | None, splats: Sequence[Path]
) -> Sequence[Value | None]:
    if values and len(values) != len(splats):
        raise GsiqaError(f"{option} takes one value for each splat: {len(splats)} in all.")
    return values or [None] * len(splats)
