"""Anyone's tables of scores, or the folders of runs, read into one `ScoreTable`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.analysis.scores.file import read_file
from gsiqa.analysis.scores.join import join
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.table import LABEL, ScoreTable
from gsiqa.datasets.columns import one_spelling
from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.io import run_files
from gsiqa.io.tables.frames import IN_MEMORY, TableSource, as_sources
from gsiqa.io.tables.names import all_named, one_named
from gsiqa.io.tables.write import read_csv
from gsiqa.manifest import COMPUTED

_WORDS = frozendict(mos="mos or dmos", size="size", method="method or codec")


def read_scores(tables: TableSource | Iterable[TableSource], reading: ScoreReading) -> ScoreTable:
    sources = named_sources(as_sources(tables))
    return combined([read_file(source, name, reading) for source, name in sources], reading)


def combined(
    files: Sequence[ScoreTable], reading: ScoreReading, stacked: Sequence[ScoreTable] = ()
) -> ScoreTable:
    """The rows of `stacked` have no id, and are joined to no others."""
    parts = [join(files, reading.needs)] if files else []
    table = join([*parts, *stacked], reading.needs) if stacked else parts[0]
    files = [*files, *stacked]
    _require_columns(table, files, reading)
    table = _with_scenes(table)
    if table.computed_labels:
        table = table.noting(f"These labels are {COMPUTED}.")
    table = table.where(_chosen_rows(table.rows, reading.only))
    if reading.scorers:
        named = (*reading.scorers, *reading.also)
        table = table.keeping([copy for each in named for copy in _copies(each, table.scores)])
    table = _with_known_labels(table, reading)
    table = _with_declared_directions(table, reading)
    if "mos" in reading.needs:
        _require_labelled_scores(table, files)
    return table


def read_run(folder: Path) -> ScoreTable:
    """The scorers that a run was judged by, indexed by id."""
    scorers = list(read_csv(folder / run_files.METRICS, text=["scorer"])["scorer"].unique())
    table = read_scores(folder, ScoreReading(scorers, needs=()))
    ids = pd.Index(table.rows["id"].to_numpy())
    return replace(table, rows=table.rows.set_axis(ids), scores=table.scores.set_axis(ids))


def named_sources(sources: Sequence[Path | pd.DataFrame]) -> list[tuple[Path | pd.DataFrame, str]]:
    """A file that is given twice counts once."""
    found: dict[object, tuple[Path | pd.DataFrame, str]] = {}
    for number, source in enumerate(sources, 1):
        if isinstance(source, pd.DataFrame):
            found[number] = source, f"{IN_MEMORY} {number}" if len(sources) > 1 else str(IN_MEMORY)
        else:
            path = source / run_files.PREDICTIONS if source.is_dir() else source
            found.setdefault(path.resolve(), (path, str(path)))
    return list(found.values())


def _headers_of(files: Sequence[ScoreTable]) -> list[str]:
    found = (h for file in files for h in (*file.headers.values(), *file.scores, *file.unused))
    return list(dict.fromkeys(found))


def _require_columns(table: ScoreTable, files: Sequence[ScoreTable], reading: ScoreReading) -> None:
    present = _headers_of(files)
    plain = [each for each in (*reading.by, *dict(reading.only)) if each not in table.headers]
    said = () if reading.is_second else reading.columns.values()
    for column in (*said, *reading.scorers, *reading.also, *plain):
        if not all_named(column, present):
            raise unknown(f"column of {table.name}", column, present)
    for column in () if reading.is_second else reading.directions:
        if not all_named(column, [*present, *table.scores]):
            raise unknown(f"column of {table.name}", column, present)
    for role in reading.needs:
        if role not in table.headers:
            raise GsiqaError(
                f"{table.name} has no {_WORDS[role]} column among: {', '.join(present)}. "
                f"Name it with --column {role}=HEADER."
            )


def _require_labelled_scores(table: ScoreTable, files: Sequence[ScoreTable]) -> None:
    if not table.columns:
        raise GsiqaError(
            f"{table.name} has no column of scores among: {', '.join(_headers_of(files))}. "
            "Name one with --scorer COLUMN."
        )
    if not (table.scores.notna().any(axis=1) & np.isfinite(table.labels)).any():
        ids = [file.rows["id"].iloc[0] for file in files[:2] if len(files) > 1]
        hint = f" Tables are joined by id; these start with {' and '.join(ids)}." if ids else ""
        raise GsiqaError(f"No row of {table.name} has both a label and a score.{hint}")


def _with_scenes(table: ScoreTable) -> ScoreTable:
    rows = table.rows
    if (rows["scene"] == "").all():
        if (rows["reference"] == "").all():
            return table.noting(
                "There is no scene column, so all rows count as one scene and get no interval. "
                "--column scene=HEADER names one."
            )
        rows = rows.assign(scene=one_spelling("scene", rows["reference"].str.replace("\\", "/")))
        table = table.noting("There is no scene column, so each reference counts as a scene.")
    # A row that only a table without scenes brought has no label either, and counts as missing.
    used = rows["mos"].notna() | rows["size"].notna()
    if len(blank := rows.index[used & (rows["scene"] == "")]):
        title = f"Rows with no {table.headers.get('scene', 'reference')}"
        raise GsiqaError(listing(title, list(blank)))
    return replace(table, rows=rows)


def _chosen_rows(rows: pd.DataFrame, only: Sequence[tuple[str, str]]) -> pd.Series:
    keep = pd.Series(True, index=rows.index)
    for column in dict(only):
        values = rows[column].astype(str)
        present = sorted(set(values.dropna()) - {""})
        typed = (value for name, value in only if name == column)
        wanted = (v if v in present else one_spelling(column, pd.Series([v]))[0] for v in typed)
        keep &= values.isin([one_named(value, present, column) for value in wanted])
    if not keep.any():
        raise GsiqaError("No row meets every --only.")
    return keep


def _with_known_labels(table: ScoreTable, reading: ScoreReading) -> ScoreTable:
    """A score of colour is set against the overall label only if the user names it."""
    named = {
        copy for each in (*reading.scorers, *reading.also) for copy in _copies(each, table.scores)
    }
    lacking = [name for name, column in table.columns.items() if column.label not in table.rows]
    turned_back = {name: replace(table.columns[name], label=LABEL) for name in lacking}
    table = replace(table, columns={**table.columns, **turned_back})
    if "mos" not in reading.needs or not (parts := [n for n in lacking if n not in named]):
        return table
    return table.keeping([name for name in table.scores if name not in parts]).noting(
        f"Left out, as parts of a score that have no label here: {', '.join(parts)}. --scorer "
        "sets them against the main label."
    )


def _with_declared_directions(table: ScoreTable, reading: ScoreReading) -> ScoreTable:
    columns = dict(table.columns)
    for name, rises in reading.directions.items():
        for scorer in _copies(name, table.scores):
            columns[scorer] = replace(
                columns[scorer], higher_is_better=rises, direction_assumed=False
            )
    if assumed := [name for name, column in columns.items() if column.direction_assumed]:
        table = table.noting(
            f"No direction is known for {', '.join(assumed)}, so higher is taken as better. "
            "--lower-is-better COLUMN says otherwise."
        )
    return replace(table, columns=columns)


def _copies(name: str, scores: Iterable[str]) -> list[str]:
    """The column, or its numbered copies where the tables disagree on it."""
    return all_named(name, scores) or [
        c for c in scores if all_named(name, [re.sub(r"_\d+$", "", c)])
    ]
