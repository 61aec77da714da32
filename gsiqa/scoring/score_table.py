"""Paths and scorers' names to a table of scores."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gsiqa.analysis.evaluation import Scored, score_columns
from gsiqa.errors import GsiqaError
from gsiqa.io.files import refuse_overwriting
from gsiqa.io.run_files import protect
from gsiqa.scoring.map_files import map_makers, write_maps
from gsiqa.scoring.renders.find import found_renders
from gsiqa.scoring.scorers.by_name import Source, load_scorers
from gsiqa.scoring.scorers.job import check_fit, column_names, failures, run_job
from gsiqa.scoring.scorers.settings import Settings

OWN_COLUMNS = ("id", "set", "view", "error")


def score_table(
    paths: Sequence[Path],
    sources: Sequence[Source],
    reference: Path | None,
    video: bool,
    settings: Settings,
    maps: Path | None = None,
    outputs: Sequence[Path] = (),
) -> pd.DataFrame:
    """A row for each render. `attrs["scorers"]` names the scorers' columns.

    `outputs` are the files that it will be written to, none of which may be an input.
    """
    if not sources:
        raise GsiqaError("Name a scorer, such as psnr. `gsiqa list` shows them all.")
    files = (Path(each).expanduser() for each in sources if isinstance(each, str | os.PathLike))
    protect(files, outputs)
    with found_renders(paths, reference, video, outputs) as sets:
        found = {file: (each, pair) for each in sets for file, pair in each.stimuli.items()}
        stimuli = [pair for _, pair in found.values()]
        scorers = load_scorers(sources, settings)
        names, root = column_names(scorers, taken=OWN_COLUMNS), _root(paths)
        ids = [_below(root, file) for file in found]
        makers = map_makers(scorers, names) if maps else {}
        if maps:
            read = [file for pair in stimuli for file in (pair.path, pair.reference) if file]
            refuse_overwriting(read, (maps / f"{i}.{name}.png" for i in ids for name in makers))
        check_fit(scorers, stimuli)
        rows = run_job(scorers, stimuli)
        for name, scorer in makers.items():
            assert maps is not None
            cells = zip(ids, stimuli, (row[names.index(name)] for row in rows), strict=True)
            write_maps(maps, name, scorer, {i: s for i, s, cell in cells if "error" not in cell})

    row_sets = [each for each, _ in found.values()]
    for each in (each for each in sets if each.fault):
        ids.append(_below(root, each.name))
        row_sets.append(each)
        rows.append([{"score": math.nan, "error": each.fault} for _ in names])
    scored = [
        Scored(name, cells, scorer.info.higher_is_better)
        for name, scorer, cells in zip(names, scorers, zip(*rows, strict=True), strict=True)
    ]
    table = score_columns(scored).drop(columns=[f"{name}_error" for name in names], errors="ignore")
    reasons = failures(rows)
    table = table.assign(
        set=[_below(root, each.name) for each in row_sets],
        view=[each.view for each in row_sets],
        error=[reasons.get(place, "") for place in range(len(rows))],
    )
    table.insert(0, "id", ids)
    table.attrs["scorers"] = names
    return table


def set_means(table: pd.DataFrame) -> pd.DataFrame:
    """Each set's number of rows, how many of them failed, and each scorer's mean."""
    sets = table.groupby(["set", "view"], sort=False)
    counts = {"n": sets.size(), "failed": sets["error"].agg(lambda errors: (errors != "").sum())}
    means = pd.concat([pd.DataFrame(counts), sets[table.attrs["scorers"]].mean()], axis=1)
    means = means.reset_index()
    unused = [name for name in ("view", "failed") if not means[name].any()]
    return means.drop(columns=unused).rename(columns={"set": "mean of"})


def failed_rows(table: pd.DataFrame) -> list[str]:
    """Each one's id and reason."""
    return [f"{name}: {why}" for name, why in zip(table["id"], table["error"], strict=True) if why]


def _root(paths: Sequence[Path]) -> Path:
    """The deepest folder that holds them all. Ids start there, wherever the command was run."""
    absolute = [os.path.normpath(path.expanduser().absolute()) for path in paths]
    try:
        common = Path(os.path.commonpath(absolute))
    except ValueError:  # on two drives
        return Path()
    return common if common.is_dir() else common.parent


def _below(root: Path, path: Path) -> str:
    """`root` and the folder above it go by their own names."""
    inside = path != root and path.is_relative_to(root)
    return path.relative_to(root).as_posix() if inside else path.name if root.name else str(path)
