"""`gsiqa score`."""

import warnings
from pathlib import Path

from gsiqa.api.scoring import RowsFailed, score
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.write import as_text
from gsiqa.runtime.hardware import Precision, keep_freed_memory
from gsiqa.scoring.score_table import failed_rows, set_means

MOST_ROWS_SHOWN = 30


def run(
    paths: list[Path],
    scorers: list[str],
    reference: Path | None,
    video: bool,
    out: list[Path],
    maps: Path | None,
    device: str | None,
    precision: Precision | None,
    weights: Path | None,
    frames: int | None,
    endpoint: str | None,
    background: str | None,
) -> None:
    keep_freed_memory()
    with warnings.catch_warnings(action="ignore", category=RowsFailed):
        table = score(
            paths,
            scorers,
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
