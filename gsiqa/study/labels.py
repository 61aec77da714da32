"""Match rated stimuli to their references, and to the rows of the table that was rated."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from gsiqa.datasets.columns import one_spelling
from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.suffixes import without_suffix
from gsiqa.io.tables.names import simplified
from gsiqa.splat.camera_files import plain_name
from gsiqa.study.votes.layouts import is_statistic


def described_by(stimuli: StimulusTable, ids: pd.Index, folder: Path) -> pd.DataFrame:
    """The table's rows under the votes' ids, with paths that start from `folder`."""
    ours = {header: role for role, header in stimuli.headers.items()}
    cells = stimuli.table.cells
    # Earlier labels give way to the new ones.
    stale = [h for h in cells if is_statistic(h) or simplified(h) in ("id", "labelsource")]
    kept = [header for header in cells if header not in stale or ours.get(header) == "path"]
    rows = cells[kept].rename(columns=ours)
    prefix = f"{stimuli.root.as_posix()}/"
    rated = _matches(rows["path"].str.replace("\\", "/").str.removeprefix(prefix), ids)
    if not rated.notna().any():
        raise GsiqaError(
            f"No file of {stimuli.table.path} is named in the votes, which begin with {ids[0]}."
        )
    if len(again := rated.dropna()[rated.dropna().duplicated()]):
        raise GsiqaError(
            f"{stimuli.table.path}, row {again.index[0]}: {again.iloc[0]} comes again."
        )
    for role in {"path", "reference"} & set(rows):
        rows[role] = [name and _from(folder, stimuli.root, name) for name in rows[role]]
    return rows.set_axis(pd.Index(rated.fillna(""), name="id"))


def rated_references(stimuli: pd.DataFrame, pattern: re.Pattern[str] | None) -> pd.Series:
    """For each stimulus that has one, the id under which its reference was rated."""
    ids = stimuli.index.to_series()
    if pattern is None:
        named = stimuli.get("reference", ids.head(0))
        return _matches(named[named != ""], stimuli.index).dropna()
    if "scene" not in stimuli:
        raise GsiqaError("--references needs a scene column. Name it with --column scene=HEADER.")
    scenes = one_spelling("scene", stimuli["scene"])
    found = ids[[bool(pattern.search(name)) for name in ids]].groupby(scenes).agg(list)
    wrong = [
        f"{scene}: {', '.join(found.get(scene, [])[:3]) or 'none'}"
        for scene in scenes.unique()
        if len(found.get(scene, [])) != 1
    ]
    if wrong:
        raise GsiqaError(
            listing("Scenes in which --references fits not exactly one stimulus", wrong)
        )
    return scenes.map(lambda scene: found[scene][0])


def _matches(names: pd.Series, ids: Iterable[str]) -> pd.Series:
    """The id that each name is: as written, or else but for letter case and extension, or else
    by the file's name alone, where the ids have no folders."""
    exact, by_key = set(ids), defaultdict(list)
    for each in exact:
        by_key[_key(each)].append(each)

    def match(name: str) -> str | None:
        fits = by_key.get(_key(name)) or by_key.get(_key(name).rpartition("/")[2], [])
        return name if name in exact else fits[0] if len(fits) == 1 else None

    return names.map(match)


def _key(name: str) -> str:
    return without_suffix(plain_name(name).casefold())


def _from(folder: Path, root: Path, name: str) -> str:
    path = root.resolve() / name.replace("\\", "/")
    # Windows has no relative path between drives.
    same_drive = path.anchor == folder.resolve().anchor
    return Path(os.path.relpath(path, folder.resolve()) if same_drive else path).as_posix()
