"""`gsiqa score`."""

import warnings
from pathlib import Path
from typing import Annotated, Literal

from gsiqa.cli.options import (
    Background,
    Folder,
    Out,
)
from gsiqa.cli.parser import Repeated, Several, option
lazy from gsiqa.api.scoring import RowsFailed, score
lazy from gsiqa.errors import GsiqaError, listing
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.runtime.hardware import keep_freed_memory
lazy from gsiqa.scoring.score_table import failed_rows, set_means

MOST_ROWS_SHOWN = 30


def run(
    paths: Several[Path],
    /,
    *,
    scorer: Repeated[str],
    reference: Path | None = None,
    video: bool = False,
    frames: int | None = None,
    background: Background = None,
    device: str | None = None,
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] | None = None,
    weights: Folder | None = None,
    endpoint: Annotated[str | None, option("URL")] = None,
    maps: Folder | None = None,
    out: Out = (),
) -> None:
    """Score images, videos, splats or a 3DGS tool's output folder.

    Args:
        paths: Files, or folders of them.
        scorer: A name from `gsiqa list`, a checkpoint or a saved fusion.
        reference: One file for all, or a folder whose files are paired by name.
        video: Each folder is one video's frames.
        frames: To look at in each video, or views of a splat.
        device: Such as cpu or cuda:1. Default: the GPU, if there is one.
        precision: For checkpoints and language models.
        weights: Take the metrics' weights from this folder.
        endpoint: The server for endpoint:MODEL.
        maps: Write splatqa's quality maps here.
    """
    keep_freed_memory()
    with warnings.catch_warnings(action="ignore", category=RowsFailed):
        table = score(
            paths,
            scorer,
            reference,
            video=video,
            out=out,
            maps=maps,
            device=device,
            precision=precision,
            weights=weights,
            frames=frames,
            endpoint=endpoint,
            background=background,
        )
    shown = [table[["id", *table.attrs["scorers"]]]] if len(table) <= MOST_ROWS_SHOWN else []
    if len(table) > 1:
        shown.append(set_means(table))
    print("\n\n".join(map(as_text, shown)))
    if failed := failed_rows(table):
        raise GsiqaError(listing("Rows that lack a score, and are not in its mean", failed))
