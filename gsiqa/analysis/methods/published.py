"""Others' figures, marked as such: the tools' results, the compression survey's, or any table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.analysis.methods import tool_results
from gsiqa.analysis.methods.scene_means import OF_DATA_SET, PUBLISHED
from gsiqa.analysis.methods.variants import AS_THE_FIELD_DOES
from gsiqa.analysis.scores.file import read_file
from gsiqa.analysis.scores.headers import scorer_key
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.read import named_sources
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.known_scenes import SCENES, data_set_named
from gsiqa.errors import GsiqaError

SUBMETHOD, COMMENT = "Submethod", "Comment"
_PLAIN, _NOT_IN_TABLES = "Baseline", "[N/T]"

type Source = Path | pd.DataFrame


def own_and_published(
    sources: Sequence[Source],
    declared: Sequence[Source],
    reading: ScoreReading,
    run_names: tool_results.RunNames,
) -> tuple[list[ScoreTable], list[ScoreTable]]:
    """`declared` are published by the user's word."""
    theirs = replace(reading, scorers=(), also=reading.scorers, by=(SUBMETHOD, COMMENT))
    own, published, records = [], [], []
    for source, name in named_sources([*sources, *declared]):
        if isinstance(source, Path) and (found := tool_results.read_tool_file(source)) is not None:
            records += found
            continue
        file = read_file(source, name, replace(reading, by=theirs.by))
        is_survey = SUBMETHOD in file.rows and "scene" not in file.rows
        if is_survey or any(each is source for each in declared):
            file = read_file(source, name, theirs)
            published.append(_of_survey(file, Path(name).absolute()) if is_survey else file)
        else:
            own.append(file)
    if records:
        frame = tool_results.as_frame(records, run_names)
        published.append(read_file(frame, "the tools' results", theirs))
    if not own and not published:
        raise GsiqaError("The results files are empty, as after training without --eval.")
    return own, list(map(_marked, published))


def holds_results(path: Path) -> bool:
    if path.suffix == ".csv":
        return bool(data_set_named(path.stem) or data_set_named(path.parent.name)) and (
            SUBMETHOD.encode() in path.read_bytes()[:200]
        )
    return bool(tool_results.FILE_NAMES.fullmatch(path.name)) and (
        tool_results.read_tool_file(path) is not None
    )


def _of_survey(file: ScoreTable, path: Path) -> ScoreTable:
    """`results/DATASET.csv` has many methods' means, and `results/DATASET/SCENE.csv` one's scene.

    As in the survey's own table, rows without a submethod are only points on a curve.
    """
    rows = file.rows
    ends, comments = rows[SUBMETHOD], rows.get(COMMENT, pd.Series("", rows.index))
    shown = ((ends != "") | (ends == "").all()) & ~comments.str.contains(
        _NOT_IN_TABLES, regex=False
    )
    if "method" in rows:
        starts, told = rows["method"], {"dataset": rows.get("dataset", path.stem)}
    else:
        folder = path.parent.parent
        project = (folder.parent if folder.name == "results" else folder).name
        is_whole_name = ends.str.match(r"[^\W_]") & (ends != _PLAIN).all()
        starts = pd.Series(project.removeprefix("results_"), rows.index).mask(is_whole_name, "")
        told = {"dataset": path.parent.name, "scene": path.stem}
    ends = ends.replace(_PLAIN, "").str.replace(r"^(?=[^-_+])", " ", regex=True)
    rows = rows.drop(columns=[SUBMETHOD, COMMENT], errors="ignore")
    rows = rows.assign(method=(starts + ends).str.strip(), **told)
    return replace(file, rows=rows, headers={"method": SUBMETHOD, **file.headers}).where(shown)


def _marked(file: ScoreTable) -> ScoreTable:
    if "method" not in file.rows or not {"scene", "dataset"} & set(file.rows):
        raise GsiqaError(f"{file.name} needs a method column, and one for the scene or dataset.")
    names = {name: AS_THE_FIELD_DOES.get(scorer_key(name), name) for name in file.scores}
    if "id" in file.rows and "ssim" in names:  # as `gsiqa score` writes its own SSIM, of luma
        names["ssim"] = "ssim"
    names = {old: old if new in file.scores else new for old, new in names.items()}
    rows = file.rows.drop(columns="id", errors="ignore")
    rows["method"] = (rows["method"].str.rstrip(PUBLISHED) + PUBLISHED).replace(PUBLISHED, "")
    rows = rows.assign(**{role: rows.get(role, "") for role in ("scene", "dataset")})
    # A mean over a data set stands in each of its scenes, so that means of means come out right.
    scenes = [
        [scene] if scene else SCENES.get(data_set_named(name) or "", [name])
        for scene, name in zip(rows["scene"], rows["dataset"], strict=True)
    ]
    rows[OF_DATA_SET] = rows["dataset"].where(rows["scene"] == "", "")
    picks = np.repeat(np.arange(len(rows)), list(map(len, scenes)))
    rows = rows.iloc[picks].assign(scene=[scene for each in scenes for scene in each])
    places = pd.Index([f"{place}, {scene}" for place, scene in rows["scene"].items()])
    return replace(
        file,
        rows=rows.set_axis(places),
        scores=file.scores.iloc[picks].set_axis(places).rename(columns=names),
        columns={names[name]: column for name, column in file.columns.items()},
        headers={"scene": "scene", "dataset": "dataset", **file.headers},
    )
