"""`gsiqa describe`."""

from argparse import ArgumentTypeError
from typing import Annotated

from gsiqa.cli.options import Background, Out, Report, Roles, Root, Sheet, TableIn
from gsiqa.cli.parser import option
lazy from gsiqa.datasets.stimuli import StimulusTable
lazy from gsiqa.io.run_files import protect
lazy from gsiqa.io.tables.typeset import write_table
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.media.opener import Opener
lazy from gsiqa.report.study import describe


def ends(text: str) -> tuple[float, float]:
    low, high = map(float, text.split(":"))
    if not -1e9 < low < high < 1e9:
        raise ArgumentTypeError(f"{text} is not a scale such as 1:5")
    return low, high


def run(
    table: TableIn,
    /,
    *,
    root: Root = None,
    column: Roles = (),
    sheet: Sheet = None,
    background: Background = None,
    scale: Annotated[tuple[float, float] | None, option("LOW:HIGH", type=ends)] = None,
    out: Out = (),
    report: Report = (),
) -> None:
    """Show how varied a study's scenes and labels are.

    Args:
        table: Stimuli, rated or not.
        scale: The ends of the labels' scale. Default: the narrowest usual one that holds them.
        report: A page (.html), or a folder for it and its figures. Default: beside the table.
    """
    manifest = StimulusTable.read(table, root, column, sheet).manifest()
    report = report or [table.with_name(f"{table.stem}_described.html")]
    protect([table], [*out, *report])
    scenes, document = describe(manifest, Opener(background=background), scale)
    print(as_text(scenes), *(f"Note: {note}" for note in document.notes), sep="\n")
    for path in report:
        print(f"Report: {document.write(path, taken=[table, *out])}")
    for path in out:
        write_table(path, scenes)
