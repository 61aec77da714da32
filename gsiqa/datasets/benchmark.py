"""Load one of the papers' data sets: the table reader plus the paper's vocabulary.

Their layouts are not published, so nothing is assumed: what cannot be derived is named.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gsiqa.datasets import vocabulary
from gsiqa.datasets.columns import read_columns
from gsiqa.datasets.locate import Locator
from gsiqa.datasets.table import build_manifest, existing_folder
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.suffixes import TABLE_SUFFIXES
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind

type Level = tuple[str, str]
"""A codec setting's name and its subset; both empty where they cannot be told."""
UNKNOWN: Level = ("", "")
LABEL_SEARCH_DEPTH = 2


@dataclass(frozen=True)
class Benchmark:
    title: str
    printed_counts: Mapping[str, int]
    """The paper's numbers of stimuli, scenes and levels, by the nouns to print them with."""
    level_of: Callable[[Mapping[str, str]], Level]
    level_columns: str
    """The columns that say a row's level, for the message that asks for them."""

    def load(
        self,
        wanted: Kind,
        /,
        root: str,
        labels: str | None = None,
        columns: dict[str, str | None] | None = None,
        pattern: str | None = None,
        sheet: str | None = None,
    ) -> Manifest:
        folder = existing_folder(root)

        def read(path: Path) -> pd.DataFrame:
            return read_columns(path, columns or {}, pattern, sheet)

        if labels:
            source = Path(labels).expanduser().absolute()
            cells = read(source)
        else:
            source, cells = _find_labels(folder, read)
        locator = Locator(folder, search=True)
        manifest = build_manifest(self.title, source, cells, locator, derive=self._derive)
        return replace(manifest, notes=(*manifest.notes, *self._notes(manifest.rows)))

    def _derive(self, rows: pd.DataFrame) -> pd.DataFrame:
        records = rows.to_dict("records")
        for row in records:
            path = row["id"]
            scene = vocabulary.our_name(row["scene"], vocabulary.SCENES)
            row["scene"] = scene or vocabulary.scene_in(path)
            method = vocabulary.our_name(row["method"], vocabulary.METHODS)
            row["method"] = method or vocabulary.method_in(path)
            row["view"] = row["view"] or vocabulary.view_in(path, row["scene"])
            row["level"], subset = self.level_of(row)
            row["subset"] = row["subset"] or subset
        return pd.DataFrame(records, index=rows.index)

    def _notes(self, rows: pd.DataFrame) -> list[str]:
        known = rows[rows["level"] != ""]
        levels = known.drop_duplicates(["method", "level"])
        views = known.groupby(["scene", "method", "level"]).size().max() if len(known) else 0
        ours = (len(rows), rows["scene"].nunique(), len(levels), views)
        counts = ", ".join(
            f"{found:,} {noun} ({printed:,})"
            for (noun, printed), found in zip(self.printed_counts.items(), ours, strict=False)
        )
        notes = [f"Found, with the paper's counts in brackets: {counts}."]
        if len(levels):
            by_subset = levels["subset"].value_counts()
            named = ", ".join(f"{by_subset.get(s, 0)} {s}" for s in ("geometry", "color", "mix"))
            notes.append(f"Levels: {named}, {by_subset.get('default', 0)} default.")
        needs = {
            "method": "Supply method",
            "subset": f"They count in `all` alone. Supply {self.level_columns}",
        }
        for column, advice in needs.items():
            if len(blank := rows[rows[column] == ""]):
                notes.append(
                    f"The {column} of {len(blank):,} rows could not be derived (such as "
                    f"{blank['id'].iloc[0]}). {advice} with data.columns.NAME=HEADER or named "
                    "groups in data.pattern."
                )
        return notes


def _find_labels(root: Path, read: Callable[[Path], pd.DataFrame]) -> tuple[Path, pd.DataFrame]:
    usable, refused = [], []
    for top, folders, files in os.walk(root):
        if len(Path(top).relative_to(root).parts) == LABEL_SEARCH_DEPTH:
            folders.clear()
        for name in sorted(files):
            if name.lower().endswith(TABLE_SUFFIXES) and not name.startswith((".", "~$")):
                try:
                    usable.append((Path(top, name), read(Path(top, name))))
                except GsiqaError as error:
                    refused.append(str(error))
    if len(usable) == 1:
        return usable[0]
    if usable:
        title = f"{root} holds several label tables; choose one with data.labels=FILE"
        raise GsiqaError(listing(title, sorted(str(path) for path, _ in usable)))
    message = f"No label table found under {root}; name it with data.labels=FILE."
    raise GsiqaError("\n".join([message, *refused[:10]]))
