"""`gsiqa describe`."""

from gsiqa.cli.options import Background, Out, Report, Roles, Root, Scale, Sheet, TableIn
lazy from gsiqa.datasets.stimuli import StimulusTable
lazy from gsiqa.io.run_files import protect
lazy from gsiqa.io.tables.markup import write_table
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.media.opener import Opener
lazy from gsiqa.report.study import describe


def run(
    table: TableIn,
    /,
    *,
    root: Root = None,
    column: Roles = (),
    sheet: Sheet = None,
    background: Background = None,
    scale: Scale = None,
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
    ends = (min(scale), max(scale)) if scale else None
    scenes, document = describe(manifest, Opener(background=background), ends)
    print(as_text(scenes), *(f"Note: {note}" for note in document.notes), sep="\n")
    for path in report:
        print(f"Report: {document.write(path, taken=[table, *out])}")
    for path in out:
        write_table(path, scenes)
