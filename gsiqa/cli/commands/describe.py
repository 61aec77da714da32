"""`gsiqa describe`."""

from pathlib import Path

import pandas as pd

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.typeset import Table, write_table
from gsiqa.io.tables.write import as_text
from gsiqa.manifest import COMPUTED, Manifest
from gsiqa.media.opener import Opener
from gsiqa.report import study_plots
from gsiqa.report.camera_plot import numbered
from gsiqa.report.document import Document, Gallery, Picture, Section
from gsiqa.study import content

MOST_PICTURES = 48


def run(
    table: Path,
    root: str | None,
    columns: list[tuple[str, str]],
    sheet: str | None,
    out: Path | None,
    report: Path | None,
) -> None:
    manifest = StimulusTable.read(table, root, columns, sheet).manifest()
    rows, label = manifest.rows, manifest.label_name
    if (rows["scene"] == "").all():
        raise GsiqaError(f"{table} has no scene column. Name it with --column scene=HEADER.")
    scenes = content.by_scene(manifest, Opener()).dropna(axis=1, how="all")
    notes = [f"The labels are {COMPUTED}."] * manifest.computed_labels
    if (rows.groupby("scene")["reference"].max() == "").any():
        notes.append("A scene with no reference is measured on its best stimulus.")
    sections: list[Section] = [Table("Scenes", numbered(scenes), digits=2)]
    if "si" in scenes:
        sections.append(study_plots.content(scenes))
    if rows["mos"].notna().any():
        sections.append(study_plots.histogram(rows, label))
        if set(study_plots.VIEWS) <= set(rows["view"]):
            sections.append(study_plots.views(rows, label))
        else:
            notes.append("No figure compares views: that needs a view column with train and novel.")
        if len(sized := rows[rows["size_mb"] > 0]):
            sections += study_plots.against_size(sized, list(scenes["scene"]), label)
        else:
            notes.append("No figure shows size: that needs a size_mb column.")
    else:
        notes.append("The table has no labels yet, so only its scenes are described.")

    print(as_text(scenes), *(f"Note: {note}" for note in notes), sep="\n")
    if out:
        write_table(out, scenes)
    facts = {"Table": str(table), "Stimuli": f"{len(rows):,} {manifest.kind}s"}
    document = Document(
        f"Study {table.name}", facts, notes, [*sections, _gallery(manifest, scenes)]
    )
    print(f"Report: {document.write(report or table.with_name(f'{table.stem}_described.html'))}")


def _gallery(manifest: Manifest, scenes: pd.DataFrame) -> Gallery:
    files = content.sources(manifest).groupby("scene")["file"].first()
    pictures = [
        Picture.of(next(Opener().open(Path(files[name])).frames([0])), name, Path(files[name]).name)
        for name in scenes["scene"][:MOST_PICTURES]
    ]
    return Gallery("The sources", pictures)
