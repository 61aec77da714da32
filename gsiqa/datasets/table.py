"""`data=table`: the user's own label table. The other data sets are read through it too."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.datasets.columns import HEADERS, one_spelling, read_columns
from gsiqa.datasets.locate import Locator
from gsiqa.datasets.methods import unify_methods
from gsiqa.errors import GsiqaError, listing, path_suggestion
from gsiqa.io.tables.frames import IN_MEMORY, TableSource
from gsiqa.io.tables.numbers import numbers_with_gaps, parse_numbers
from gsiqa.manifest import FURTHER, Manifest
from gsiqa.media.base import Kind
from gsiqa.media.opener import kind_of

type Problems = dict[str, dict[int, str]]
"""For each kind of fault, its cause in each row."""


def load(
    wanted: Kind,
    /,
    labels: TableSource,
    root: str | None = None,
    columns: dict[str, str | None] | None = None,
    pattern: str | None = None,
    sheet: str | None = None,
    higher_is_better: bool | None = None,
    scores: list[str] | None = None,
) -> Manifest:
    """Paths start from `root`, or else the table's folder; for a DataFrame, the current one."""
    table = labels if isinstance(labels, pd.DataFrame) else Path(labels).expanduser().absolute()
    source = table if isinstance(table, Path) else IN_MEMORY
    cells = read_columns(table, columns or {}, pattern, sheet, scores or ())
    locator = Locator(existing_folder(root) if root else source.absolute().parent)
    return build_manifest(source.name, source, cells, locator, higher_is_better)


def from_records(
    name: str, root: str, records: Iterable[Mapping[str, object]], higher_is_better: bool = True
) -> Manifest:
    """For a data set that lists its own rows, under a label table's column names."""
    folder = existing_folder(root)
    cells = pd.DataFrame(list(records), dtype=object).fillna("").map(str).astype(str)
    if not {"path", "mos"} <= set(cells):
        raise GsiqaError(f"{name} found no rows with a path and a mos under {folder}.")
    cells.index += 1
    return build_manifest(name, folder, cells, Locator(folder), higher_is_better)


def existing_folder(root: str, option: str = "data.root=") -> Path:
    folder = Path(os.path.normpath(Path(root).expanduser().absolute()))
    if not folder.is_dir():
        raise GsiqaError(f"{option}{root} is not a folder.{path_suggestion(folder)}")
    return folder


def build_manifest(
    name: str,
    source: Path,
    cells: pd.DataFrame,
    locator: Locator,
    higher_is_better: bool | None = None,
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    root_option: str = "data.root=",
) -> Manifest:
    """Check a table's text, reporting every fault at once. `derive` may fill further columns.

    A table of stimuli that are not rated yet has no label, and gets NaN.
    """
    label = "dmos" if "dmos" in cells and "mos" not in cells else "mos"
    rows = cells.rename(columns={label: "mos"})
    rows = rows.reindex(columns=[column for column in HEADERS if column != "dmos"], fill_value="")
    problems: Problems = defaultdict(dict)

    nameless = rows["mos"][rows["path"] == ""].map(lambda text: f"score {text or 'none'}")
    if label in cells:
        problems["Rows with no score"] = rows["path"][rows["mos"] == ""].to_dict()
    rows["mos"], problems["Scores that are not numbers"] = parse_numbers(rows["mos"])
    for column in (column for column in cells if column.startswith(FURTHER)):
        part = column.removeprefix(FURTHER)
        problems[f"Rows with no {part} score"] = rows["path"][cells[column] == ""].to_dict()
        rows[column], problems[f"{part} scores that are not numbers"] = parse_numbers(cells[column])
    rows["size_mb"], problems["Sizes that cannot be read"] = numbers_with_gaps(
        rows["size_mb"], may_be_thousands=True, table=cells
    )
    problems["Rows with no file name"] = nameless.to_dict()
    for column in ("path", "reference"):
        rows[column] = _located(rows[column], locator, problems)
    problems["Repeated rows"] = _repeats(rows["path"])
    rows["id"] = _relative(rows["path"], locator.root)

    notes = []
    if derive:
        rows = derive(rows)
    if (rows["scene"] == "").all() and (rows["reference"] != "").any():
        rows["scene"] = _relative(rows["reference"], locator.root)
        notes.append(
            "The table has no scene column, so each reference counts as a scene. Views of one "
            "scene with different references can fall on both sides of the split."
        )
    if (rows["scene"] != "").any():
        problems["Rows with no scene"] = cells["path"][rows["scene"] == ""].to_dict()
    _raise_any(source, problems, f"Paths start from {locator.root}; {root_option}DIR changes that.")

    for column in ("scene", "subset", "view", "partition"):
        rows[column] = one_spelling(column, rows[column])
    rows["method"] = unify_methods(rows["method"], rows["scene"], rows["size_mb"], rows["id"])
    if higher_is_better is None:
        higher_is_better = label == "mos"
        if not higher_is_better:
            notes.append("DMOS is read as lower is better; data.higher_is_better=true turns it.")
    rows = rows.assign(row=rows.index).sort_values("id").reset_index(drop=True)
    kind = _one_kind(source, rows)
    return Manifest(name, kind, rows, source, higher_is_better, tuple(notes))


def _located(names: pd.Series, locator: Locator, problems: Problems) -> pd.Series:
    matches = {name: locator.find(name) for name in set(names) - {""}}
    for row, name in names[names != ""].items():
        if not matches[name]:
            problems["Missing files"][row] = name
        elif len(matches[name]) > 1:
            problems["Names that fit several files"][row] = ", ".join(sorted(matches[name])[:3])
    return names.map(lambda name: matches[name][0] if matches.get(name) else "").astype(str)


def _relative(paths: pd.Series, root: Path) -> pd.Series:
    prefix = os.path.normpath(root) + os.sep
    return paths.str.removeprefix(prefix).str.replace(os.sep, "/")


def _repeats(paths: pd.Series) -> dict[int, str]:
    first: dict[str, int] = {}
    return {
        row: f"{path} is also in row {first[path]}"
        for row, path in paths[paths != ""].items()
        if first.setdefault(path, row) != row
    }


def _raise_any(source: Path, problems: Problems, where_paths_start: str) -> None:
    found = [
        listing(title, [f"row {row}: {cause}" for row, cause in sorted(causes.items())])
        for title, causes in problems.items()
        if causes
    ]
    if problems["Missing files"]:
        found.append(where_paths_start)
    if found:
        raise GsiqaError("\n".join([f"{source} cannot be used as it is.", *found]))


def _one_kind(source: Path, rows: pd.DataFrame) -> Kind:
    kinds = [kind_of(Path(path)) for path in rows["path"]]
    if len(set(kinds)) > 1:
        first, other = rows.iloc[0], rows.iloc[np.argmax(np.array(kinds) != kinds[0])]
        raise GsiqaError(
            f"{source} mixes images and videos (row {first.row}: {first.id}; row {other.row}: "
            f"{other.id}). Give each kind its own table."
        )
    return kinds[0]
