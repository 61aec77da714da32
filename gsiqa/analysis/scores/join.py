"""Several files as one table: rows of one stimulus are joined, and the others stacked.

So the runs of two models, the folds of one, or scores and their labels all fit together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gsiqa.analysis.scores import identity
from gsiqa.analysis.scores.headers import NUMBERS, ROLES, scorer_key
from gsiqa.analysis.scores.sizes import size_factor
from gsiqa.analysis.scores.table import ScoreColumn, ScoreTable
from gsiqa.errors import GsiqaError
from gsiqa.manifest import COMPUTED, FURTHER


def join(files: Sequence[ScoreTable], needs: Sequence[str]) -> ScoreTable:
    """Each row is indexed by where it first stands."""
    headers = {role: header for file in files[::-1] for role, header in file.headers.items()}
    rows = pd.concat(_in_one_unit(files) if "method" in needs else [file.rows for file in files])
    rows = rows.reindex(columns=list(dict.fromkeys((*ROLES, *rows))))
    numeric = [
        c for c in rows if c in NUMBERS or (c.startswith(FURTHER) and rows[c].dtype == float)
    ]
    texts = [column for column in rows if column not in numeric]
    rows = rows.assign(**{role: rows[role].astype(object).fillna("").astype(str) for role in texts})
    source = np.repeat(np.arange(len(files)), [len(file.rows) for file in files])
    bare = [file.name for file in files if "id" not in file.rows]
    table = replace(
        files[0],
        name=", ".join(f.name for f in files) if len(files) <= 3 else f"{len(files)} tables",
        labels_rise=_label_direction(files),
        notes=tuple(dict.fromkeys(note for file in files for note in file.notes)),
        headers=headers,
        unused=tuple(dict.fromkeys(header for file in files for header in file.unused)),
    )
    if len(files) == 1:
        return replace(table, rows=identity.with_one_spelling(rows, source))

    if not bare:
        rows["id"] = identity.matched_ids(files)
    elif "method" not in needs or not all(role in file.rows for file in files for role in needs):
        raise GsiqaError(
            f"{bare[0]} has no id or file column to join the tables by. "
            "Name it with --column id=HEADER."
        )
    rows = identity.with_one_spelling(rows, source)
    item = np.arange(len(rows)) if bare else identity.stimulus_numbers(rows, source, files)
    known = rows.mask(rows == "")
    labels = [column for column in numeric if column not in ("size", "ci95")]
    for role in (*labels, "scene", "method", "iteration", *["size"] * ("method" in needs)):
        require_agreement(known[role], item, role)
    places = rows.index[~pd.Index(item).duplicated()]
    joined = known.groupby(item).first().fillna(dict.fromkeys(texts, "")).set_axis(places)
    if (joined["label_source"][joined["mos"].notna()] == COMPUTED).nunique() > 1:
        raise GsiqaError(f"{table.name}: computed labels cannot be pooled with people's.")
    scores, columns, notes = _scores(files, [item[source == n] for n in range(len(files))], places)
    return replace(table, rows=joined, scores=scores, columns=columns).noting(*notes)


def require_agreement(values: pd.Series, item: np.ndarray, role: str) -> None:
    first = values.groupby(item).transform("first")
    if (differs := identity.contradicts(values, first)).any():
        raise GsiqaError(
            f"{differs.idxmax()}: the {role} is {values[differs].iloc[0]}, but an earlier table "
            f"gives {first[differs].iloc[0]} for the same id."
        )


def _in_one_unit(files: Sequence[ScoreTable]) -> list[pd.DataFrame]:
    first, found = next((file for file in files if "size" in file.headers), files[0]), []
    for file in files:
        if "size" not in file.headers:
            found.append(file.rows)
        elif factor := size_factor(file.headers["size"], first.headers["size"]):
            found.append(file.rows.assign(size=factor * file.rows["size"]))
        else:
            raise GsiqaError(
                f"{first.name} gives {first.headers['size']} and {file.name} gives "
                f"{file.headers['size']}, which may be other units. Put the unit in both headers, "
                "as in size_mb or size_kb."
            )
    return found


def _label_direction(files: Sequence[ScoreTable]) -> bool:
    kinds = {file.labels_rise: file for file in files[::-1] if "mos" in file.rows}
    if len(kinds) > 1:
        raise GsiqaError(
            f"{kinds[True].name} has a MOS ({kinds[True].headers['mos']}, higher is better) and "
            f"{kinds[False].name} a DMOS ({kinds[False].headers['mos']}, lower is better), and the "
            "two cannot be pooled. Analyse each alone."
        )
    return next(iter(kinds), True)


@dataclass
class _Copy:
    values: np.ndarray
    column: ScoreColumn
    files: list[str]

    def takes(self, values: np.ndarray, column: ScoreColumn) -> bool:
        assumed = column.direction_assumed or self.column.direction_assumed
        alike = assumed or column.higher_is_better == self.column.higher_is_better
        return alike and not (abs(self.values - values) > 1e-9 * abs(values)).any()


def _scores(
    files: Sequence[ScoreTable], items: Sequence[np.ndarray], places: pd.Index
) -> tuple[pd.DataFrame, dict[str, ScoreColumn], list[str]]:
    """A scorer to which two files give different values or directions is kept twice."""
    copies: dict[str, list[_Copy]] = {}
    for file, item in zip(files, items, strict=True):
        spellings = {scorer_key(name): name for name in copies if name not in file.columns}
        for header, column in file.columns.items():
            values = np.full(len(places), np.nan)
            values[item] = file.scores[header]
            found = copies.setdefault(spellings.pop(scorer_key(header), header), [])
            if copy := next((each for each in found if each.takes(values, column)), None):
                np.copyto(copy.values, values, where=np.isnan(copy.values))
                flags = tuple(dict.fromkeys(copy.column.flags + column.flags))
                surer = column if copy.column.direction_assumed else copy.column
                copy.column = replace(surer, flags=flags)
                copy.files.append(file.name)
            else:
                found.append(_Copy(values, column, [file.name]))
    named, notes = {}, []
    for name, found in copies.items():
        for number, copy in enumerate(found, 1):
            own = name if len(found) == 1 else f"{name}_{number}"
            while own != name and own in copies:
                own += f"_{number}"
            named[own] = copy
            notes += [f"{own} is the {name} of {', '.join(copy.files)}."] * (own != name)
    scores = pd.DataFrame({name: copy.values for name, copy in named.items()}, index=places)
    return scores, {name: copy.column for name, copy in named.items()}, notes
