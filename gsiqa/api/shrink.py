"""Shrink a splat from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from gsiqa.api.scoring import Device, PathLike
from gsiqa.catalogue import SHIPPED, SPLATQA_BOUND
from gsiqa.errors import GsiqaError
from gsiqa.io.files import refuse_overwriting
from gsiqa.runtime.hardware import chosen_device
from gsiqa.scoring.gate import FILE_FACTS, Bounds, Gate
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.by_name import Source, load_scorers
from gsiqa.scoring.scorers.settings import Settings
from gsiqa.scoring.shrink import Shrinker
from gsiqa.scoring.splat_rows import megabytes
from gsiqa.splat.comparison import ReferenceViews, ViewOptions
from gsiqa.splat.paths import is_splat, splat_files
from gsiqa.study.trained_scene import TrainedScene


def shrink(
    splat: PathLike,
    out: PathLike,
    *,
    min: Bounds = None,
    max: Bounds = None,
    scorer: Source | Iterable[Source] = (),
    size: int | tuple[int, int | None] | None = None,
    cameras: PathLike | None = None,
    frames: int | None = None,
    background: str | None = None,
    spz_version: Literal[3, 4] = 4,
    device: Device = None,
    weights: PathLike | None = None,
) -> pd.DataFrame:
    """Write the smallest SPZ or PLY that passes a gate, as `gsiqa shrink` does.

    Args:
        splat: In any format, or a training run's folder. It is never changed.
        out: Ends in .spz or .ply.
        min, max: Bounds by column, such as `{"psnr_worst": 30}`. Without one on a score,
            `splatqa` must reach its own bound.
        scorer: Checkpoints or fusions that the bounds name, or further scores to give.
        size, cameras, frames, background: The views, as for `score`.
        spz_version: 3 is larger, and opens in older viewers.
        device, weights: As for `load`.

    Returns:
        The written file's row: `id`, its scores as `score` gives them, `size_mb`, `gaussians`
        and `degree`.

    Raises:
        NothingPasses: If no file meets the bounds. Nothing is written.
    """
    source, target = Path(splat).expanduser(), Path(out).expanduser()
    if source.is_dir() and not is_splat(source):
        source = TrainedScene.at(source).splat
    _check_target(target, source)
    if spz_version not in (3, 4):
        raise GsiqaError(f"SPZ is written as version 3 or 4, and not {spz_version}.")
    gate = Gate.of(min, max)
    if set(gate.columns) <= set(FILE_FACTS):
        gate = Gate({SHIPPED: SPLATQA_BOUND, **gate.minimum}, gate.maximum)
    folder, poses = (None if p is None else Path(p).expanduser() for p in (weights, cameras))
    settings = Settings(chosen_device(device), weights=folder)
    given = [scorer] if isinstance(scorer, str | os.PathLike | Scorer) else list(scorer)
    scorers = load_scorers(given, settings)
    scorers += load_scorers(gate.further_scorers([s.info.name for s in scorers]), settings)
    for each in scorers:
        each.require_kind("image", "a splat's views")
    options = ViewOptions(
        (size, None) if isinstance(size, int) else size, poses, frames, background
    )
    views = ReferenceViews(source, options)
    row = Shrinker(views, scorers, gate, spz_version).write(target)

    before = megabytes(source)
    table = pd.DataFrame([{"id": target.name} | row])
    table.attrs["conclusion"] = (
        f"{target} has {row['size_mb'] / before:.1%} of the bytes of {source}, and "
        f"{row['gaussians'] / len(views.gaussians):.1%} of its Gaussians. "
        f"It passes ({gate}) on {views.described}, which the search did not use."
    )
    return table


def _check_target(target: Path, source: Path) -> None:
    """Before the search, which takes minutes."""
    if target.suffix.lower() not in (".spz", ".ply"):
        raise GsiqaError(f"Cannot write {target}: splats are written as .spz or .ply.")
    refuse_overwriting(splat_files(source), [target])
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise GsiqaError(f"Cannot write {target}: it is a folder, or its folder cannot be written.")
