"""What the commands that read score tables share: their options, facts and output."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from gsiqa.analysis.evaluation import SEEN_ROWS, SHARED_SCENES
from gsiqa.analysis.scores.read import read_scores
from gsiqa.analysis.scores.table import Reading, ScoreTable, all_named
from gsiqa.errors import GsiqaError
from gsiqa.io.files import refuse_overwriting
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.typeset import counted, write_table
from gsiqa.io.tables.write import as_text
from gsiqa.manifest import COMPUTED
from gsiqa.runs.run_folder import METRICS, PREDICTIONS
lazy from gsiqa.report.document import Document, Section


@dataclass(frozen=True)
class Options:
    tables: list[Path]
    scorer: list[str]
    lower_is_better: list[str]
    higher_is_better: list[str]
    column: list[tuple[str, str]]
    only: list[tuple[str, str]]
    sheet: str | None
    out: list[Path]
    report: Path | None

    def __post_init__(self) -> None:
        for name in self.lower_is_better:
            if all_named(name, self.higher_is_better):
                raise GsiqaError(f"{name} is declared both lower and higher is better.")

    def read(self, paths: Sequence[Path] = (), **changes: Any) -> ScoreTable:
        directions = dict.fromkeys(self.lower_is_better, False)
        directions |= dict.fromkeys(self.higher_is_better, True)
        given = Reading(self.scorer, columns=dict(self.column), only=self.only, sheet=self.sheet)
        paths = [p / PREDICTIONS if p.is_dir() else p for p in paths or self.tables]
        refuse_overwriting(paths, self.out)
        table = read_scores(paths, replace(given, directions=directions, **changes))
        return table.noting(*(note for path in paths for note in _overlaps(path)))

    def publish(
        self,
        title: str,
        facts: Mapping[str, str],
        notes: Sequence[str],
        shown: Sequence[pd.DataFrame],
        result: pd.DataFrame,
        sections: Callable[[], list[Section]],
    ) -> None:
        """`sections` is called only for a report, which spares the rest Matplotlib's start."""
        notes, width = list(dict.fromkeys(notes)), max(map(len, facts)) + 2
        lines = [*facts.items(), *(("Note", note) for note in notes)]
        parts = ["\n".join(f"{name + ':':<{width}}{text}" for name, text in lines)]
        parts += [as_text(part.loc[:, part.ne("").any() & part.notna().any()]) for part in shown]
        # Files come first, so that closing a pager does not lose them.
        for path in self.out:
            write_table(path, result)
        if self.report:
            parts.append(f"Report: {Document(title, facts, notes, sections()).write(self.report)}")
        print(*parts, sep="\n\n")


def _overlaps(path: Path) -> list[str]:
    """What a run's `metrics.csv` knows against its predictions, and they do not show."""
    if path.name != PREDICTIONS or not path.with_name(METRICS).is_file():
        return []
    rows = read_table(path.with_name(METRICS), ("scorer", "note")).cells.to_dict("records")
    return [
        f"The test of {row.get('scorer')} in {path.parent} {flag}, which flatters it."
        for row in rows
        for flag in (SEEN_ROWS, SHARED_SCENES)
        if flag in row.get("note", "")
    ]


def size_of(table: ScoreTable) -> str:
    scenes = counted(len(set(table.scenes) - {""}) or 1, "scene")
    return f"{table.name}, {counted(len(table.rows), 'row')} of {scenes}"


def directions_of(table: ScoreTable) -> dict[str, str]:
    falling = [name for name in table.scores if not table.higher_is_better[name]]
    return {"Lower is better": ", ".join(falling)} if falling else {}


def flags_of(table: ScoreTable, *more: str) -> dict[str, tuple[str, ...]]:
    """For the `note` column of each scorer."""
    flags = [f"labels {COMPUTED}"] * table.computed_labels
    return dict.fromkeys(table.scores, (*flags, *more))
