"""`gsiqa compress`."""

from pathlib import Path
from typing import Annotated, Unpack

from gsiqa.cli.options import (
    Cameras,
    Colour,
    Every,
    File,
    Folder,
    FramingOptions,
    HeldOut,
    OutFolder,
    Seed,
    Splat,
    StudyDesign,
)
from gsiqa.cli.parser import Several
from gsiqa.cli.values import between
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.study import TABLE
lazy from gsiqa.study.build import build_study, one_for_each
lazy from gsiqa.study.folder import read_rows
lazy from gsiqa.study.framing import Framing
lazy from gsiqa.study.scenes import SceneOptions
lazy from gsiqa.study.trained_scene import TrainedScene

type Codes = Annotated[int, between(int, 1, 8192)]


def run(
    splats: Several[Splat],
    /,
    *,
    out: OutFolder = Path("study"),
    video: bool = False,
    trajectory: bool = False,
    design: StudyDesign | None = None,
    references_only: bool = False,
    scene: Several[str] | None = None,
    cameras: Several[Cameras] | None = None,
    views: Several[File] | None = None,
    photos: Several[Folder] | None = None,
    held_out: Several[HeldOut] | None = None,
    every: Every = None,
    prune: Several[Annotated[float, between(float, 0, 0.999, "SHARE")]] | None = None,
    shape_codes: Several[Codes] | None = None,
    color_codes: Several[Codes] | None = None,
    background: Colour | None = None,
    seed: Seed = 0,
    **options: Unpack[FramingOptions],
) -> None:
    """Make a study's stimuli from trained splats.

    --scene, --cameras, --views, --photos and --held-out take one value for each splat. Levels go
    from the worst to the best, and `gsiqa levels` shows the defaults.

    Args:
        out: The study's folder.
        video: Orbits, and not still pictures.
        trajectory: Videos that follow the cameras.
        references_only: For a study of other codecs alone.
        scene: Default: the file's or run's name.
        views: Default: as `gsiqa viewpoints` chooses.
        photos: Use photographs as the references.
        prune: Each level's share of Gaussians removed.
        shape_codes: Each level's size of the codebook of shapes.
        color_codes: Each level's size of the codebook of colours.
        background: Default: the run's, or black.
        **options: framing
    """
    framing, video = Framing(**options), video or trajectory
    scenes = [
        (
            TrainedScene.at(splat, own_cameras, name),
            SceneOptions(framing, video, trajectory, background, listed, taken, held, every, seed),
        )
        for splat, own_cameras, name, listed, taken, held in zip(
            splats,
            one_for_each("--cameras", cameras, splats),
            one_for_each("--scene", scene, splats),
            one_for_each("--views", views, splats),
            one_for_each("--photos", photos, splats),
            one_for_each("--held-out", held_out, splats),
            strict=True,
        )
    ]
    values = {"prune": prune, "shape_codes": shape_codes, "color_codes": color_codes}
    design = design or ("single" if video else "grid")
    if len(levels := build_study(out, scenes, design, values, references_only)):
        print(as_text(levels))
        print(f"{out / TABLE} lists {len(read_rows(out)):,} stimuli.")
