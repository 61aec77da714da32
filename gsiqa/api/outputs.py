"""Where findings are written. Every path is checked before the work, and none is an input."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.analysis.findings import Findings
from gsiqa.errors import GsiqaError
from gsiqa.io.run_files import PREDICTIONS, protect
from gsiqa.io.tables.endings import is_for_readers, table_path
from gsiqa.io.tables.markup import write_table
from gsiqa.io.tables.typeset import Table
lazy from gsiqa.report.document import Document, Section

type Paths = str | Path | Iterable[str | Path] | None


def paths(given: Paths) -> list[Path]:
    several = [given] if isinstance(given, str | os.PathLike) else () if given is None else given
    return list(dict.fromkeys(Path(each).expanduser() for each in several))


@dataclass(frozen=True)
class Outputs:
    tables: list[Path]
    reports: list[Path]
    taken: list[Path]
    """What is read, and the other files that are written."""

    @classmethod
    def of(
        cls, inputs: Sequence[object], out: Paths, report: Paths, others: Sequence[Path] = ()
    ) -> Outputs:
        read = [p / PREDICTIONS if p.is_dir() else p for p in inputs if isinstance(p, Path)]
        tables, reports = list(map(table_path, paths(out))), paths(report)
        protect(read, [*tables, *others, *(Document.page_of(path) for path in reports)])
        if twice := {path.resolve() for path in tables} & {path.resolve() for path in others}:
            raise GsiqaError(
                f"{twice.pop()} is named for two different results. Give each its own."
            )
        return cls(tables, reports, [*read, *others])

    def deliver(
        self, found: Findings, sections: Callable[[], list[Section]], typeset: Table | None = None
    ) -> pd.DataFrame:
        """`sections` is called only for a report, which spares the rest Matplotlib's start.

        Markdown and LaTeX are for readers, and get `typeset` if there is one.
        """
        frame = found.frame()
        if self.reports:
            notes = frame.attrs["notes"]
            page = Document(found.title, found.facts, notes, sections(), found.conclusion)
            frame.attrs["reports"] = [str(page.write(path, self.taken)) for path in self.reports]
        for path in self.tables:
            write_table(path, typeset if typeset and is_for_readers(path) else frame)
        return frame
