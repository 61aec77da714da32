"""`gsiqa score`."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

from gsiqa.cli.options import Background, Folder, Out, Report, Roles, Root, Sheet, Size
from gsiqa.cli.parser import Repeated, Several, option
lazy from gsiqa.api.scoring import RowsFailed, score
lazy from gsiqa.errors import GsiqaError, listing
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.runtime.hardware import keep_freed_memory
lazy from gsiqa.scoring.summary import failed_rows, rows_beyond, shown_tables

BEYOND_A_BOUND = 3

type Bounds = Repeated[Annotated[str, option("NAME=VALUE")]]


def run(
    paths: Several[Path],
    /,
    *,
    scorer: Repeated[str] = (),
    reference: Path | None = None,
    min: Bounds = (),
    max: Bounds = (),
    out: Out = (),
    report: Report = (),
    maps: Folder | None = None,
    iteration: Annotated[str, option("last|all|N")] = "last",
    split: Literal["test", "train", "all"] | None = None,
    pattern: Annotated[str | None, option("PATTERN")] = None,
    video: bool = False,
    frames: int | None = None,
    size: Size | None = None,
    cameras: Path | None = None,
    background: Background = None,
    root: Root = None,
    column: Roles = (),
    sheet: Sheet = None,
    device: str | None = None,
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] | None = None,
    weights: Folder | None = None,
    endpoint: Annotated[str | None, option("URL")] = None,
) -> None:
    """Score images, videos, splats, 3DGS tools' output folders or a table of files.

    Args:
        paths: Files, folders of them, or one table with a file column.
        scorer: A name from `gsiqa list`, a checkpoint, a saved fusion, or 3dgs for psnr,
            ssim_3dgs and lpips_3dgs. Default: splatqa, psnr and ssim.
        reference: One file for all, or a folder whose files are paired by name.
        min: Exit with status 3 if a row is below it, as in psnr=35 or psnr_worst=30.
        max: Likewise if a row is above it, as in dists=0.05 or size_mb=20.
        maps: Write the quality maps of splatqa, SSIM, LPIPS and DISTS here.
        iteration: Of each run.
        split: Of each run. Default: its test views.
        pattern: How paths name things, as SCENE/METHOD or with a regular expression's named
            groups. Default: inferred.
        video: Each folder is one video's frames.
        frames: To look at in each video, or views of a splat.
        size: Of a splat's views, in pixels.
        cameras: To see splats through: cameras.json, transforms.json or a COLMAP model.
        device: Such as cpu or cuda:1. Default: the GPU, if there is one.
        precision: For checkpoints, language models, LPIPS and DISTS.
        weights: Take the metrics' weights from this folder.
        endpoint: The server for endpoint:MODEL.
    """
    options = {name: value for name, value in locals().items() if name not in ("paths", "scorer")}
    keep_freed_memory()
    with warnings.catch_warnings(action="ignore", category=RowsFailed):
        table = score(paths, scorer, **options)
    parts = list(map(as_text, shown_tables(table)))
    if beyond := rows_beyond(table) if min or max else []:
        parts += [listing("Beyond a bound", beyond)] * (len(table) > 1)
    if min or max or table.attrs["splats"]:
        parts.append(table.attrs["conclusion"])
    print(*parts, *(f"Report: {path}" for path in table.attrs.get("reports", ())), sep="\n\n")
    if failed := failed_rows(table):
        raise GsiqaError(listing("Rows that lack a score, and are not in its mean", failed))
    if beyond:
        sys.exit(BEYOND_A_BOUND)
