"""`gsiqa describe`."""

from pathlib import Path

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.io.run_files import protect
from gsiqa.io.tables.typeset import write_table
from gsiqa.io.tables.write import as_text
from gsiqa.media.opener import Opener
from gsiqa.report.study import describe


def run(
    table: Path,
    root: str | None,
    columns: list[tuple[str, str]],
    sheet: str | None,
    background: str | None,
    out: list[Path],
    report: Path | None,
) -> None:
    manifest = StimulusTable.read(table, root, columns, sheet).manifest()
    report = report or table.with_name(f"{table.stem}_described.html")
    protect([table], [*out, report])
    scenes, document = describe(manifest, Opener(background=background))
    print(as_text(scenes), *(f"Note: {note}" for note in document.notes), sep="\n")
    print(f"Report: {document.write(report, taken=[table, *out])}")
    for path in out:
        write_table(path, scenes)
