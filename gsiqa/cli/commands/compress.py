"""`gsiqa compress`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gsiqa.datasets.codec_levels import Design
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import spelling_key
from gsiqa.io.tables.write import as_text
from gsiqa.splat.files import read_splat
from gsiqa.study import TABLE
from gsiqa.study.folder import read_rows
from gsiqa.study.own_levels import add_own, own_levels
from gsiqa.study.scenes import Shoot, enter
from gsiqa.study.shots import Framing
from gsiqa.study.source import source_of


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
    background: str,
    seed: int,
    **framing: Any,
) -> None:
    def each[Value](option: str, values: Sequence[Value] | None) -> Sequence[Value | None]:
        if values and len(values) != len(splats):
            raise GsiqaError(f"{option} takes one value for each splat: {len(splats)} in all.")
        return values or [None] * len(splats)

    video = video or trajectory
    chosen = {"prune": prune, "shape_codes": shape_codes, "color_codes": color_codes}
    wanted = own_levels(design or ("single" if video else "grid"), chosen)
    sources = list(
        map(source_of, splats, each("--cameras", cameras), each("--scene", scene), strict=False)
    )
    if missing := [source.splat for source in sources if not source.splat.is_file()]:
        raise GsiqaError(f"Cannot read {missing[0]}: there is no such file.")
    if len({spelling_key(source.scene) for source in sources}) < len(sources):
        names = ", ".join(source.scene for source in sources)
        raise GsiqaError(f"The scenes' names repeat ({names}). Give each its own with --scene.")
    lists = each("--views", views), each("--photos", photos), each("--held-out", held_out)

    for source, listed, photo_folder, held in zip(sources, *lists, strict=True):
        gaussians = read_splat(source.splat)
        megabytes = source.splat.stat().st_size / 1e6
        print(f"{source.scene}: {len(gaussians):,} Gaussians in {megabytes:.2f} MB", flush=True)
        how = Shoot(
            Framing(**framing),
            video,
            trajectory,
            background,
            listed,
            photo_folder,
            held,
            every,
            seed,
        )
        entered = enter(out, source, gaussians, how)
        if references_only:
            print(f"Cameras and references: {entered.folder}")
        else:
            add_own(entered, gaussians, wanted, seed)
    if len(rows := read_rows(out)):
        shown = rows[["scene", "method", "level", "subset", "size_mb", "setting"]].drop_duplicates()
        print(as_text(shown[shown["scene"].isin([source.scene for source in sources])]))
        print(f"{out / TABLE} lists {len(rows):,} stimuli.")
