"""A table of stimuli for the study's commands: a label table whose labels may be yet to come."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.datasets.columns import HEADERS, label_headers
from gsiqa.datasets.locate import Locator
from gsiqa.datasets.table import build_manifest, existing_folder
from gsiqa.io.tables.frames import TableSource
from gsiqa.io.tables.read import TextTable, read_table
from gsiqa.io.tables.roles import Roles
from gsiqa.manifest import Manifest


@dataclass(frozen=True)
class StimulusTable:
    table: TextTable
    headers: dict[str, str]
    """For each role that the table has."""
    root: Path

    @classmethod
    def read(
        cls,
        source: TableSource,
        root: str | None = None,
        columns: Sequence[tuple[str, str]] = (),
        sheet: str | None = None,
    ) -> StimulusTable:
        roles = Roles(HEADERS, dict(columns), "--column ")
        table = read_table(source, roles.known_headers(), sheet, "--sheet ")
        headers = label_headers(table, roles)
        return cls(table, headers, existing_folder(root or str(table.path.parent), "--root "))

    def manifest(self, labelled: bool = True) -> Manifest:
        """With every file found. Unless `labelled`, a half-filled label column does no harm."""
        kept = {r: h for r, h in self.headers.items() if labelled or r not in ("mos", "dmos")}
        cells = pd.DataFrame({role: self.table.cells[header] for role, header in kept.items()})
        path = self.table.path
        return build_manifest(path.name, path, cells, Locator(self.root), root_option="--root ")
