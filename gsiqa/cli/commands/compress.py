"""`gsiqa compress`."""

from pathlib import Path

from gsiqa.datasets.codec_levels import Design
from gsiqa.io.tables.write import as_text
from gsiqa.study import TABLE
from gsiqa.study.build import build_study, one_for_each
from gsiqa.study.folder import read_rows
from gsiqa.study.framing import Framing
from gsiqa.study.scenes import SceneOptions
from gsiqa.study.trained_scene import TrainedScene


def run(
    splats: list[Path],
    out: Path,
    design: Design | None,
    video: bool,
    trajectory: bool,
    scene: list[str] | None,
    cameras: list[Path] | None,
    views: list[Path] | None,
    held_out: list[Path] | None,
    photos: list[Path] | None,
    every: int | None,
    references_only: bool,
    prune: list[float] | None,
    shape_codes: list[int] | None,
    color_codes: list[int] | None,
    background: str | None,
    seed: int,
    size: tuple[int, int | None] | None,
    frames: int | None,
    up: str | None,
    elevation: float | None,
    distance: float | None,
) -> None:
    framing, video = Framing(size, frames, up, elevation, distance), video or trajectory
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
