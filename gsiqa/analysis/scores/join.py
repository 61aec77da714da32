"""Several files as one table: rows with the same id are joined, and the others stacked.

So the runs of two models, the folds of one, or scores and their labels all fit together.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gsiqa.analysis.scores.file import ScoreFile
from gsiqa.analysis.scores.headers import ROLES
from gsiqa.datasets.columns import one_spelling
from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import without_suffix
from gsiqa.io.tables.names import simplified

SPELLED = ("scene", "method", "subset", "view", "partition", "dataset")


def join(files: Sequence[ScoreFile]) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The rows, indexed by where each first stands; the scores; and notes."""
    files = list({file.table.path: file for file in files}.values())
    rows = pd.concat([file.rows for file in files], keys=range(len(files)))
    for role in list(rows):
        if role in SPELLED or role not in ROLES:
            rows[role] = one_spelling(role, rows[role].fillna("")).replace("", None)
    places = pd.Index([f"{files[number].table.path}, row {row}" for number, row in rows.index])
    if len(files) == 1:
        return rows.set_axis(places), files[0].scores.set_axis(places), []

    item = _items(files, rows, places)
    for role in ("mos", "scene"):
        if role in rows:
            _require_agreement(rows[role].set_axis(places), item.to_numpy(), role)
    joined = rows.groupby(item).first()
    scores, notes = _scores(files, item, len(joined))
    first = places[~item.duplicated().to_numpy()]
    return joined.set_axis(first), scores.set_axis(first), notes


def _items(files: Sequence[ScoreFile], rows: pd.DataFrame, places: pd.Index) -> pd.Series:
    """A number for each row, which is the same for one stimulus in every file."""
    if bare := [file for file in files if "id" not in file.rows]:
        raise GsiqaError(
            f"{bare[0].table.path} has no id or file column to join the tables by. "
            "Name it with --column id=HEADER."
        )
    ids = rows["id"].str.replace("\\", "/").str.removeprefix("./")
    stems = ids.map(without_suffix)
    source = rows.index.get_level_values(0)
    # Extensions count only where one file needs them to tell its own rows apart.
    needed = stems.groupby(source).nunique() < ids.groupby(source).nunique()
    shared = [r for r in ("scene", "method", "view") if all(r in file.rows for file in files)]
    keys = rows[shared].assign(id=ids if needed.any() else stems)
    item = keys.groupby(list(keys), sort=False, dropna=False).ngroup()
    if (again := pd.MultiIndex.from_arrays([source, item]).duplicated()).any():
        raise GsiqaError(
            f"{places[again][0]}: the id {ids[again].iloc[0]!r} is repeated, so the tables "
            "cannot be joined by it."
        )
    return item


def _require_agreement(values: pd.Series, item: np.ndarray, role: str) -> None:
    first = values.groupby(item).transform("first")
    if role == "mos":
        # Labels are often copied with fewer digits.
        differs = (values - first).abs() > 2e-3 * values.abs().max()
    else:
        differs = values.notna() & (values != first)
    if differs.any():
        place = differs.idxmax()
        raise GsiqaError(
            f"{place}: the {role} is {values[differs].iloc[0]}, but an earlier table gives "
            f"{first[differs].iloc[0]} for the same id."
        )


def _scores(
    files: Sequence[ScoreFile], item: pd.Series, length: int
) -> tuple[pd.DataFrame, list[str]]:
    """A scorer that two files give different values for the same rows is kept twice."""
    copies: dict[str, list[tuple[np.ndarray, list[str]]]] = {}
    for number, file in enumerate(files):
        spellings = {simplified(name): name for name in copies}
        for header, values in file.scores.items():
            column = np.full(length, np.nan)
            column[item.loc[number]] = values
            name = header if header in copies else spellings.get(simplified(header), header)
            for kept, sources in copies.setdefault(name, []):
                if not (abs(kept - column) > 1e-9 * abs(column)).any():
                    np.copyto(kept, column, where=np.isnan(kept))
                    sources.append(str(file.table.path))
                    break
            else:
                copies[name].append((column, [str(file.table.path)]))
    columns, notes = {}, []
    for name, found in copies.items():
        for number, (column, sources) in enumerate(found, 1):
            columns[name if len(found) == 1 else f"{name}_{number}"] = column
            if len(found) > 1:
                notes.append(f"{name}_{number} is the {name} of {', '.join(sources)}.")
    return pd.DataFrame(columns, index=range(length)), notes
