"""From the scores of several methods to the table of a paper."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import pandas as pd

from gsiqa.analysis.methods.findings import BY_SCENE, tabulate
from gsiqa.analysis.methods.published import holds_results, own_and_published
from gsiqa.analysis.scores.options import Names, ScoreReading, TableOptions
from gsiqa.analysis.scores.read import combined
from gsiqa.api.analysis import Tables
from gsiqa.api.outputs import Outputs, Paths
from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text
from gsiqa.io.run_files import PREDICTIONS
from gsiqa.io.tables.endings import is_for_readers
from gsiqa.io.tables.frames import as_sources
from gsiqa.io.tables.markup import under_titles, write_table
lazy from gsiqa.scoring.renders.run_names import run_names
lazy from gsiqa.scoring.renders.sets import RenderSet, walk


def table(
    tables: Tables,
    scorer: Names = None,
    *,
    against: str | None = None,
    published: Tables | None = None,
    out: Paths = None,
    appendix: Paths = None,
    report: Paths = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Methods by data sets, as the means of the scenes' means.

    Args:
        tables: With `method`, `scene` and scores, as `gsiqa.score` gives them. Also the tools'
            `results.json`, the compression survey's CSVs, or folders that hold either.
        scorer: The columns of scores. By default, all.
        against: The method to test the others against, scene by scene.
        published: Further tables whose rows are others' figures, for a scene or a whole `dataset`.
        out: Files for the table. `.tex` and `.md` are grouped by data set, with the best marked.
        appendix: Files for each scene's figures. `.tex` and `.md` also get the verdicts.
        report, **options: As for `correlate`.

    Returns:
        `method`, each scorer's mean over all scenes, `size_mb` and `scenes`, then the means of each
        data set. A mean is NaN where the method lacks a scene. `against` adds `NAME_difference`,
        `NAME_verdict` and their details. `attrs["conclusion"]` says what was found.

    >>> frame = pd.DataFrame({"method": ["3dgs", "3dgs", "ours"], "scene": ["a", "b", "a"]})
    >>> table(frame.assign(psnr=[20.0, 30.0, 21.0]))
      method  psnr  scenes
    0   3dgs  25.0       2
    1   ours   NaN       1
    """
    reading = replace(ScoreReading.of(options, scorer), needs=("method",))
    sources = _files(tables)
    declared = [] if published is None else _files(published)
    further = Outputs.of([*sources, *declared], appendix, None).tables
    outputs = Outputs.of([*sources, *declared], out, report, further)
    own, others = own_and_published(sources, declared, reading, _run_names)
    paper = tabulate(combined(own, reading, others), reading, against)
    found = outputs.deliver(paper.found, lambda: [paper.main, *paper.appendix], paper.main)
    for path in further:
        if is_for_readers(path):
            write_text(path, under_titles(paper.appendix, path.suffix))
        else:
            write_table(path, paper.found.side_tables[BY_SCENE])
    return found


def _files(tables: Tables) -> list[Path | pd.DataFrame]:
    """A folder stands for the results below it, unless it is one of gsiqa's runs."""
    found: list[Path | pd.DataFrame] = []
    for source in as_sources(tables):
        if not (isinstance(source, Path) and source.is_dir()) or (source / PREDICTIONS).exists():
            found.append(source)
            continue
        below = (folder / name for folder, names in walk(source) for name in names)
        if not (results := sorted(filter(holds_results, below))):
            raise GsiqaError(
                f"{source} holds no results.json, and no CSV of the compression survey. Score its "
                f"renders first: gsiqa score {source} --scorer 3dgs --out scores.csv"
            )
        found += results
    return found


def _run_names(runs: list[Path]) -> dict[Path, dict[str, str]]:
    """By the rules of `gsiqa score`. A lone run is called after the folder above it."""
    root = Path(os.path.commonpath(runs))
    names, _ = run_names([RenderSet(run, {}, run=run) for run in runs], root)
    return {run: own | {"method": own["method"] or run.parent.name} for run, own in names.items()}
