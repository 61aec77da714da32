"""Score pictures, videos and splats from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

import pandas as pd
import torch
from torch import nn

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.endings import table_path
from gsiqa.io.tables.markup import write_table
from gsiqa.media.base import Preparation
from gsiqa.media.opener import Opener
from gsiqa.runtime.hardware import Precision, chosen_device
from gsiqa.scoring.gate import Bounds, Gate
from gsiqa.scoring.renders.listed import ListOptions
from gsiqa.scoring.renders.pattern import PathPattern
from gsiqa.scoring.renders.selection import Selection
from gsiqa.scoring.request import ScoreRequest
from gsiqa.scoring.score_table import scored
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.by_name import Source, load_scorers
from gsiqa.scoring.scorers.loss import loss_of
from gsiqa.scoring.scorers.settings import Settings
from gsiqa.scoring.summary import conclusion, failed_rows
from gsiqa.splat.comparison import ViewOptions
lazy from gsiqa.report.document import Document
lazy from gsiqa.report.score_page import score_page

type PathLike = str | os.PathLike[str]
type Device = torch.device | str | None


class RowsFailed(UserWarning):
    """Some rows have no score. The command would end with status 1."""


def load(
    source: Source,
    device: Device = None,
    precision: Precision | None = None,
    workers: int = 0,
    *,
    weights: PathLike | None = None,
    frames: int | None = None,
    endpoint: str | None = None,
    background: str | None = None,
) -> Scorer:
    """A scorer to call as `scorer(render, reference=None)`, which gives a float.

    It takes paths of pictures, videos and splats, Pillow images, arrays of shape (H, W, 3) and
    tensors of shape (3, H, W), as bytes or as floats from 0 to 1. For a tensor (N, 3, H, W),
    `scorer.batch(renders, references)` gives N scores, and `video=True` one for the N frames.

    Args:
        source: A name from `gsiqa list`, a checkpoint or a saved fusion.
        device: By default the GPU, if there is one.
        precision: For checkpoints and language models. Metrics are always float32.
        workers: Processes that prepare a checkpoint's inputs.
        weights: A folder with the metrics' weights, so that nothing is downloaded.
        frames: How many frames of each video, or views of each splat, to look at.
        endpoint: The address of the server for `endpoint:MODEL`.
        background: The colour behind transparent pixels. By default the render's own.

    Example:
        >>> import gsiqa, numpy as np
        >>> photo = np.full((32, 48, 3), 100, np.uint8)
        >>> round(gsiqa.load("psnr")(photo + 5, reference=photo), 2)
        34.15
    """
    settings = _settings(device, precision, weights, frames, endpoint, background, workers)
    return load_scorers([source], settings)[0]


def score(
    paths: PathLike | Iterable[PathLike],
    scorers: Source | Iterable[Source] = (),
    reference: PathLike | None = None,
    *,
    video: bool = False,
    out: PathLike | Iterable[PathLike] | None = None,
    report: PathLike | Iterable[PathLike] | None = None,
    maps: PathLike | None = None,
    min: Bounds = None,
    max: Bounds = None,
    iteration: int | str = "last",
    split: Literal["test", "train", "all"] | None = None,
    pattern: str | None = None,
    size: int | tuple[int, int | None] | None = None,
    cameras: PathLike | None = None,
    root: PathLike | None = None,
    column: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    sheet: str | None = None,
    device: Device = None,
    precision: Precision | None = None,
    weights: PathLike | None = None,
    frames: int | None = None,
    endpoint: str | None = None,
    background: str | None = None,
) -> pd.DataFrame:
    """Score files and folders, as `gsiqa score` does.

    Args:
        paths: Pictures, videos, splats, folders of them, 3DGS tools' output, or a table of files.
        scorers: Whatever `load` takes or gives, or `3dgs` for the papers' three. By default
            `splatqa`, `psnr` and `ssim`.
        reference: One file for all, or a folder whose files are paired by name.
        video: Whether each folder holds the frames of one video.
        out: Files to write the table to: .csv, .md, .tex or .json.
        report: A page (.html), or a folder for it, its figures and its tables.
        maps: A folder for the quality maps of scorers that give them.
        min, max: Bounds by column, such as `{"psnr_worst": 30}`. They add their scorers, and the
            columns `passed` and `breaches`. A row that does not pass raises nothing.
        iteration: Of each run: `last`, `all` or a number.
        split: Of each run. By default its test views.
        pattern: How paths name the method and the scene, such as `SCENE/METHOD`, or a regular
            expression with named groups. By default it is inferred.
        size, cameras: Of a splat's views: a width, or a width and a height; a file of cameras.
        root, column, sheet: For a table: where its paths start, headers by role, and its sheet.
        device, precision, weights, frames, endpoint, background: As for `load`.

    Returns:
        A row for each render: `id`, a column for each scorer, what its folders or its table tell,
        and `error`. A splat's has the means over its views, and `NAME_worst` for the worst.
        A file or a scene that cannot be scored has NaN and a reason, and is named in a warning.

    Example:
        >>> import gsiqa, tempfile
        >>> from PIL import Image
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     for name, grey in {"photo": 100, "render": 105}.items():
        ...         Image.new("L", (48, 32), grey).save(f"{folder}/{name}.png")
        ...     table = gsiqa.score(folder, "psnr", reference=f"{folder}/photo.png")
        >>> table[["id", "psnr"]].round(2)
                   id   psnr
        0  render.png  34.15
    """
    tables = [_writable(table_path(path)) for path in _paths(out or ())]
    reports = [path.expanduser() for path in _paths(report or ())]
    pages = [_writable(Document.page_of(path)) for path in reports]
    request = ScoreRequest(
        _paths(paths),
        [scorers] if isinstance(scorers, str | os.PathLike | Scorer) else list(scorers),
        _path(reference),
        _settings(device, precision, weights, frames, endpoint, background),
        video,
        Gate.of(min, max),
        Selection(iteration, split),
        None if pattern is None else PathPattern.of(pattern),
        ListOptions(None if root is None else str(root), tuple(dict(column).items()), sheet),
        ViewOptions(
            (size, None) if isinstance(size, int) else size, _path(cameras), frames, background
        ),
        _path(maps),
        bool(reports),
        [*tables, *pages],
    )
    with scored(request) as found:
        table = found.table
        table.attrs["conclusion"] = conclusion(found)
        for path in tables:
            write_table(path, table)
        if reports:
            page, taken = score_page(found), [*found.rows.read, *tables]
            table.attrs["reports"] = [str(page.write(path, taken)) for path in reports]
    if not failed_rows(table):
        request.gate.check(list(table))
    if failed := failed_rows(table):
        text = f"{len(failed)} of {len(table)} rows failed; see the `error` column."
        warnings.warn(" ".join([text, *failed[:10]]), RowsFailed, stacklevel=2)
    return table


def as_loss(source: Source, device: Device = None, *, weights: PathLike | None = None) -> nn.Module:
    """A frozen module, `loss(render, reference)`, that is lower for a better render.

    Both are floats from 0 to 1, of shape (N, 3, H, W) or (3, H, W). It gives the mean as a scalar.

    Args:
        source: A differentiable metric, or the checkpoint of an image model.
        device, weights: As for `load`.

    Example:
        >>> import gsiqa, torch
        >>> photos = torch.rand(2, 3, 32, 48)
        >>> renders = torch.full_like(photos, 0.5, requires_grad=True)
        >>> gsiqa.as_loss("ssim_3dgs", "cpu")(renders, photos).backward()
        >>> renders.grad.shape
        torch.Size([2, 3, 32, 48])
    """
    return loss_of(load(source, device, weights=weights))


def _settings(
    device: Device,
    precision: Precision | None,
    weights: PathLike | None,
    frames: int | None,
    endpoint: str | None,
    background: str | None,
    workers: int = 0,
) -> Settings:
    def opener_for(remembered: Preparation) -> Opener:
        preparation = Preparation(remembered.resize, background or remembered.background)
        return Opener(preparation, background=background, views=frames)

    folder = _path(weights)
    return Settings(chosen_device(device), precision, workers, frames, folder, endpoint, opener_for)


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given).expanduser()


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _writable(out: Path) -> Path:
    """Asked before the job, which may take hours."""
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if out.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise GsiqaError(f"Cannot write {out}: it is a folder, or its folder cannot be written.")
    return out
