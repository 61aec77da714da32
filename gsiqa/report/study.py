"""The report on how varied a study's scenes and labels are."""

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.typeset import Table
from gsiqa.manifest import COMPUTED, Manifest
from gsiqa.media.opener import Opener
from gsiqa.report import study_plots
from gsiqa.report.document import Document, Gallery, Section, Thumbnail
from gsiqa.study import content

MOST_PICTURES = 48


def describe(
    manifest: Manifest, opener: Opener, scale: study_plots.Scale | None = None
) -> tuple[pd.DataFrame, Document]:
    """A row for each scene, and the report. `scale` is the labels' two ends."""
    rows, label, table = manifest.rows, manifest.label_name, manifest.source
    if (rows["scene"] == "").all():
        raise GsiqaError(f"{table} has no scene column. Name it with --column scene=HEADER.")
    scenes = content.by_scene(manifest, opener).dropna(axis=1, how="all")
    notes = [f"The labels are {COMPUTED}."] * manifest.computed_labels
    if (rows.groupby("scene")["reference"].max() == "").any():
        notes.append("A scene with no reference is measured on its best stimulus.")
    numbered = scenes.set_axis(range(1, len(scenes) + 1)).reset_index(names="number")
    sections: list[Section] = [Table("Scenes", numbered, digits=2)]
    if "si" in scenes:
        sections.append(study_plots.content(scenes))
    if rows["mos"].notna().any():
        scale = study_plots.scale_of(
            rows["mos"], scale or ((0, 10) if manifest.computed_labels else None)
        )
        sections.append(study_plots.histogram(rows, label, scale))
        if set(study_plots.VIEWS) <= set(rows["view"]):
            sections.append(study_plots.views(rows, label, scale))
        else:
            notes.append("No figure compares views: that needs a view column with train and novel.")
        if len(sized := rows[rows["size_mb"] > 0]):
            sections += study_plots.against_size(sized, list(scenes["scene"]), label, scale)
        else:
            notes.append("No figure shows size: that needs a size_mb column.")
    else:
        notes.append("The table has no labels yet, so only its scenes are described.")
    sections.append(_gallery(manifest, opener, list(scenes["scene"][:MOST_PICTURES])))
    facts = {"Table": str(table), "Stimuli": f"{len(rows):,} {manifest.kind}s"}
    return scenes, Document(f"Study {table.name}", facts, notes, sections)


def _gallery(manifest: Manifest, opener: Opener, scenes: list[str]) -> Gallery:
    first = content.sources(manifest).groupby("scene")["stimulus"].first()
    pictures = []
    for scene, stimulus in first[scenes].items():
        frame = next(content.open_source(stimulus, opener).frames([0]))
        pictures.append(Thumbnail.of(frame, scene, (stimulus.reference or stimulus.path).name))
    return Gallery("The sources", pictures)
