"""Match rated stimuli to their references, and to the rows of the table that was rated."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import pandas as pd

from gsiqa.datasets.columns import one_spelling
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.file_names import FileNames, plain_name, tidy_name
from gsiqa.io.tables.names import simplified, spelling_key, typing_key
from gsiqa.study.votes.headers import traits
from gsiqa.study.votes.read import Votes
from gsiqa.study.votes.summaries import may_be_summary
lazy from gsiqa.datasets.stimuli import StimulusTable


def described_by(stimuli: StimulusTable, votes: Votes) -> pd.DataFrame:
    """The table's rows under the votes' ids, or under "" where a row was not rated."""
    ours = {header: role for role, header in stimuli.headers.items()}
    cells, where = stimuli.table.cells, stimuli.table.path
    # Earlier labels give way to the new ones.
    stale = [h for h in cells if may_be_summary(h) or simplified(h) in ("id", "labelsource")]
    kept = [header for header in cells if header not in stale or ours.get(header) == "path"]
    rows = cells[kept].rename(columns=ours)
    paths = rows["path"].map(tidy_name).str.removeprefix(f"{stimuli.root.as_posix()}/")
    listed, names, claims = _Index(paths, rows), votes.file_names, defaultdict(list)
    columns = [column for column in traits(votes.stimuli.columns) if column != "reference"]
    described = votes.stimuli[columns].to_dict("index")
    for (rated, name), shared in zip(names.items(), names.duplicated(keep=False), strict=True):
        fits = listed.find(name, described[rated], shared)
        if len(fits) > 1:
            both = " or ".join(f"row {row} ({paths[row]})" for row in fits[:2])
            raise GsiqaError(f"{where}: the votes for {rated} could be for {both}.")
        for row in fits:
            claims[row].append(rated)
    if not claims:
        raise GsiqaError(
            f"No file of {where} is named in the votes, which begin with {names.index[0]}."
        )
    ids = {
        row: rivals[0] if len(rivals) == 1 else _closest(paths[row], names[rivals], where)
        for row, rivals in claims.items()
    }
    return rows.set_axis(pd.Index([ids.get(row, "") for row in rows.index], name="id"))


def rated_references(votes: Votes, pattern: re.Pattern[str] | None) -> pd.Series:
    """For each stimulus that has one, the id under which its reference was rated."""
    stimuli, names = votes.stimuli, votes.file_names
    if pattern is not None:
        return _references_by_pattern(stimuli, pattern)
    found = {}
    if "reference" in stimuli:
        rated, scenes = _Index(names, stimuli), stimuli.filter(["scene"]).to_dict("index")
        shared = set(names[names.duplicated()])
        for stimulus, reference in stimuli["reference"][stimuli["reference"] != ""].items():
            fits = rated.find(reference, scenes.get(stimulus, {}), reference in shared)
            # 'gt/00001.png' is not the render '00001.png' that was shown beside it.
            namesake = plain_name(reference).endswith(f"/{plain_name(names[stimulus])}")
            if len(fits) == 1 and not (namesake and names[fits[0]] == names[stimulus]):
                found[stimulus] = fits[0]
    compared = any(stimulus != reference for stimulus, reference in found.items())
    return pd.Series(found if compared else {}, dtype=str)


class _Index:
    """Rows by their file's name, and by their scene, method and the like."""

    def __init__(self, paths: pd.Series, rows: pd.DataFrame) -> None:
        self._columns = set(traits(rows.columns))
        self._by_path = paths.groupby(paths).groups
        self._named = cache(self._rows_named)
        self._tagged = cache(self._rows_by)
        self._files, self._rows = FileNames(paths, folders=True), rows

    def find(self, name: str, described: Mapping[str, str], shared: bool) -> list:
        """A name that stimuli share, or that fits several rows, must agree in the rest too."""
        fits = self._named(name)
        for column, value in described.items():
            if shared or len(fits) > 1:
                tagged = self._tagged(column if column in self._columns else None)
                keys = (typing_key(value), spelling_key(value))
                agreeing = next(filter(None, (fits & tagged[key] for key in enumerate(keys))), None)
                fits = agreeing or (set() if value and column in self._columns else fits)
        return sorted(fits)

    def _rows_named(self, name: str) -> set:
        return {row for path in self._files.closest(name) for row in self._by_path[path]}

    def _rows_by(self, column: str | None) -> Mapping[tuple[int, str], set]:
        """Without a column, by the folders of their paths."""
        groups = self._rows.groupby(column).groups if column else self._by_path
        tagged = defaultdict(set)
        for text, rows in groups.items():
            for value in [text] if column else text.split("/")[:-1]:
                for key in enumerate((typing_key(value), spelling_key(value))):
                    tagged[key].update(rows)
        return tagged


def _closest(path: str, names: pd.Series, where: object) -> str:
    """Of the stimuli that fit one row, the id of the one that is spelt most like it."""
    best = names.index[names.isin(FileNames(names, folders=True).closest(path))]
    if len(best) != 1:
        both = " or ".join((best if len(best) else names.index)[:2])
        raise GsiqaError(f"{where}: {path} could be {both}, which both have votes.")
    return best[0]


def _references_by_pattern(stimuli: pd.DataFrame, pattern: re.Pattern[str]) -> pd.Series:
    if "scene" not in stimuli:
        raise GsiqaError("--references needs a scene column. Name it with --column scene=HEADER.")
    ids, scenes = stimuli.index.to_series(), one_spelling("scene", stimuli["scene"])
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
