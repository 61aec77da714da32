"""Paths and scorers' names to a table of scores."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gsiqa.analysis.evaluation import Scored
from gsiqa.errors import GsiqaError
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
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each render, and the names of the scorers' columns."""
    if not sources:
        raise GsiqaError("Name a scorer, such as psnr. `gsiqa list` shows them all.")
    with found_renders(paths, reference, video) as sets:
        found = {file: (each, pair) for each in sets for file, pair in each.stimuli.items()}
        stimuli = [pair for _, pair in found.values()]
        scorers = load_scorers(sources, settings)
        names, root = column_names(scorers, taken=OWN_COLUMNS), _root(paths)
        ids = [_below(root, file) for file in found]
        makers = map_makers(scorers, names) if maps else {}
        check_fit(scorers, stimuli)
        rows = run_job(scorers, stimuli)
        for name, scorer in makers.items():
            assert maps is not None
            sound = (
                place for place, row in enumerate(rows) if "error" not in row[names.index(name)]
            )
            write_maps(maps, name, scorer, {ids[place]: stimuli[place] for place in sound})

    columns = [
        Scored(name, cells, True).columns().drop(columns=f"{name}_error", errors="ignore")
        for name, cells in zip(names, zip(*rows, strict=True), strict=True)
    ]
    reasons = failures(rows)
    described = pd.DataFrame(
        {
            "id": ids,
            "set": [_below(root, each.name) for each, _ in found.values()],
            "view": [each.view for each, _ in found.values()],
            "error": [reasons.get(place, "") for place in range(len(rows))],
        }
    )
    scores = pd.concat(columns, axis=1)
    parts = scores.drop(columns=names)
    table = pd.concat([described["id"], scores[names], parts, described.drop(columns="id")], axis=1)
    return table, names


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
