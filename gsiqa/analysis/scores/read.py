"""Anyone's tables of scores, read into one `ScoreTable`."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.analysis.scores.file import NUMBERS, ScoreFile, read_file, roles_for
from gsiqa.analysis.scores.headers import ROLES, known_direction
from gsiqa.analysis.scores.join import join
from gsiqa.analysis.scores.table import Reading, ScoreTable, all_named, one_named
from gsiqa.datasets.columns import LOWER_IS_BETTER, one_spelling
from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.manifest import COMPUTED

_WORDS = {"mos": "mos or dmos", "size": "size", "method": "method or codec", "scene": "scene"}


def read_scores(paths: Sequence[Path], reading: Reading) -> ScoreTable:
    files = [read_file(path, reading) for path in paths]
    name = ", ".join(map(str, paths)) if len(paths) <= 3 else f"{len(paths)} tables"
    headers = {role: header for file in files[::-1] for role, header in file.headers.items()}
    _require_columns(files, headers, reading, name)
    rows, scores, notes = join(files)
    notes = [*(note for file in files for note in file.notes), *notes]

    texts = [role for role in (*ROLES, *rows) if role not in NUMBERS]
    rows = rows.reindex(columns=list(dict.fromkeys((*texts, *NUMBERS))))
    rows = rows.assign(**{role: rows[role].astype(object).fillna("").astype(str) for role in texts})
    notes += _settle_scenes(rows, headers)
    if (rows["label_source"] == COMPUTED).any():
        notes.append(f"These labels are {COMPUTED}.")
    keep = _chosen_rows(rows, reading.only)
    rows, scores = rows[keep], scores[keep]
    if reading.scorers:
        named = (*reading.scorers, *reading.also)
        scores = scores[list(dict.fromkeys(c for each in named for c in _copies(each, scores)))]

    ours_fall = bool((rows["label_direction"] == LOWER_IS_BETTER).any())
    labels_rise = "dmos" not in headers and not ours_fall
    if "mos" in headers and (declared := _declared(headers["mos"], reading)) is not None:
        labels_rise = declared
    elif "dmos" in headers:
        notes.append(
            f"DMOS is read as lower is better; --higher-is-better {headers['mos']} turns it."
        )
    directions, assumed = {}, []
    for scorer in scores:
        if (rises := _declared(scorer, reading)) is None:
            rises = known_direction(scorer, learned_rise=not ours_fall)
        directions[scorer] = rises is not False
        assumed += [scorer] * (rises is None)
    if assumed:
        notes.append(
            f"No direction is known for {', '.join(assumed)}, so higher is taken as better. "
            "--lower-is-better COLUMN says otherwise."
        )
    unused = tuple(dict.fromkeys(header for file in files for header in file.unused))
    table = ScoreTable(name, rows, scores, directions, headers, labels_rise, tuple(notes), unused)
    if "mos" in reading.needs:
        _require_labelled_scores(table, files)
    return table


def _require_columns(
    files: Sequence[ScoreFile], headers: dict[str, str], reading: Reading, name: str
) -> None:
    present = list(dict.fromkeys(header for file in files for header in file.table.cells))
    plain = [each for each in (*reading.by, *dict(reading.only)) if each not in headers]
    said = () if reading.is_second else reading.columns.values()
    for column in (*said, *reading.scorers, *reading.also, *plain):
        if not all_named(column, present):
            raise unknown(f"column of {name}", column, present)
    for column in () if reading.is_second else reading.directions:
        if not all_named(column, present) and not all_named(_unnumbered(column), present):
            raise unknown(f"column of {name}", column, present)
    for role in reading.needs:
        if role not in headers:
            raise roles_for(reading).lacking(files[0].table, _WORDS[role], role)


def _require_labelled_scores(table: ScoreTable, files: Sequence[ScoreFile]) -> None:
    if not table.scorers:
        raise GsiqaError(
            f"{table.name} has no column of scores among: {', '.join(files[0].table.cells)}. "
            "Name one with --scorer COLUMN."
        )
    if not (table.scores.notna().any(axis=1) & np.isfinite(table.labels)).any():
        ids = [file.rows["id"].iloc[0] for file in files[:2] if len(files) > 1]
        hint = f" Tables are joined by id; these start with {' and '.join(ids)}." if ids else ""
        raise GsiqaError(f"No row of {table.name} has both a label and a score.{hint}")


def _settle_scenes(rows: pd.DataFrame, headers: dict[str, str]) -> list[str]:
    notes = []
    if (rows["scene"] == "").all():
        if (rows["reference"] == "").all():
            return [
                "There is no scene column, so all rows count as one scene and get no interval. "
                "--column scene=HEADER names one."
            ]
        rows["scene"] = one_spelling("scene", rows["reference"].str.replace("\\", "/"))
        notes.append("There is no scene column, so each reference counts as a scene.")
    # A row that only a table without scenes brought has no label either, and counts as missing.
    used = rows["mos"].notna() | rows["size"].notna()
    if len(blank := rows.index[used & (rows["scene"] == "")]):
        raise GsiqaError(listing(f"Rows with no {headers.get('scene', 'reference')}", list(blank)))
    return notes


def _chosen_rows(rows: pd.DataFrame, only: Sequence[tuple[str, str]]) -> pd.Series:
    keep = pd.Series(True, index=rows.index)
    for column in dict(only):
        wanted = one_spelling(column, pd.Series([v for name, v in only if name == column]))
        values = rows[column].astype(str)
        keep &= values.isin([one_named(value, set(values) - {""}, column) for value in wanted])
    if not keep.any():
        raise GsiqaError("No row meets every --only.")
    return keep


def _unnumbered(name: str) -> str:
    return re.sub(r"_\d+$", "", name)


def _copies(name: str, scores: pd.DataFrame) -> list[str]:
    """The column, or its numbered copies where the tables disagree on it."""
    return all_named(name, scores) or [c for c in scores if all_named(name, [_unnumbered(c)])]


def _declared(header: str, reading: Reading) -> bool | None:
    found = all_named(header, reading.directions) or all_named(
        _unnumbered(header), reading.directions
    )
    return reading.directions[found[0]] if found else None
