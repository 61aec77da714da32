"""Which rows, of one table or several, are of one scene, one method and one stimulus."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gsiqa.analysis.scores.headers import ROLES, SETTINGS
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.columns import one_spelling
from gsiqa.datasets.methods import unify_methods
from gsiqa.errors import GsiqaError
from gsiqa.io.file_names import FileNames
from gsiqa.io.suffixes import without_suffix
from gsiqa.io.tables.names import spelling_key

_ALWAYS_ONE = ("scene", "subset", "view", "partition", "dataset")
_OF_A_STIMULUS = ("scene", "method", "view", "dataset", "iteration")


def matched_ids(files: Sequence[ScoreTable]) -> np.ndarray:
    """Every file's ids in turn, each spelt as in the first file that has it."""
    known, ids = set[str](), []
    for file in files:
        own = set(names := file.rows["id"].tolist())
        mine, theirs = own - known, known - own
        # Most differ only by an ending that one side leaves out, which needs no search.
        same = _by_stem(theirs, mine) | {
            name: stem for stem, name in _by_stem(mine, theirs).items()
        }
        mine, theirs = mine - same.keys(), theirs - set(same.values())
        same |= FileNames(sorted(theirs)).pair(sorted(mine), file.name) if mine and theirs else {}
        ids += [same.get(name, name) for name in names]
        known = set(ids)
    return np.array(ids, object)


def with_one_spelling(rows: pd.DataFrame, source: np.ndarray) -> pd.DataFrame:
    """`source` numbers each row's file."""
    rows = rows.assign(**{role: one_spelling(role, rows[role]) for role in _ALWAYS_ONE})
    stimuli = rows["id"]
    if (stimuli == "").any():
        model = (rows["size"].astype(str) + " " + rows["view"]).where(rows["size"].notna())
        stimuli = stimuli.where(stimuli != "", model + " " + rows["iteration"])
    for column in ("method", *(c for c in rows.select_dtypes("str") if c not in ROLES)):
        names, scenes = rows[column], rows["scene"]
        keys = {name: spelling_key(name) for name in names.unique()}
        if len(set(keys.values())) < len(keys):
            # A row that another file already has says nothing of how that file spells it.
            again = _restated(rows.assign(key=names.map(keys), source=source))
            scenes = scenes.where(~again, scenes + "\n" + source.astype(str))
            rows[column] = unify_methods(names, scenes, rows["size"], stimuli)
    return rows


def stimulus_numbers(
    rows: pd.DataFrame, source: np.ndarray, files: Sequence[ScoreTable]
) -> np.ndarray:
    """A stimulus is its file name with its scene and method, as far as every table tells them."""
    for roles in (_OF_A_STIMULUS, (*_OF_A_STIMULUS, *SETTINGS)):
        told = (r for r in roles if all(r in f.rows and f.rows[r].ne("").any() for f in files))
        numbers = rows.groupby(["id", *told], sort=False).ngroup().to_numpy()
        if not (again := pd.MultiIndex.from_arrays([source, numbers]).duplicated()).any():
            return numbers
    raise GsiqaError(
        f"{rows.index[again][0]}: the id {rows['id'][again].iloc[0]!r} is repeated, so the tables "
        "cannot be joined by it. Give every table the scene and the method."
    )


def contradicts(values: pd.Series, first: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(values):
        # Labels and sizes are often copied with fewer digits.
        return (values - first).abs() > 2e-3 * values.abs().max()
    return values.notna() & (values != first)


def _by_stem(names: set[str], stems: set[str]) -> dict[str, str]:
    """The name of each of these stems that is that of just one."""
    found: dict[str, str] = {}
    for name in names if stems else ():
        if (stem := without_suffix(name)) in stems:
            found[stem] = "" if stem in found else name
    return {stem: name for stem, name in found.items() if name}


def _restated(rows: pd.DataFrame) -> pd.Series:
    first = rows.groupby(["id", "scene", "key"])[["source", "mos", "size"]].transform("first")
    other = contradicts(rows["mos"], first["mos"]) | contradicts(rows["size"], first["size"])
    return (rows["id"] != "") & (rows["source"] != first["source"]) & ~other
