"""The report of `gsiqa score`."""

import pandas as pd

from gsiqa.io.tables.typeset import Table, counted
from gsiqa.report.document import Document, Section
from gsiqa.report.score_crops import comparison_figure
from gsiqa.report.score_sizes import size_plot, sized_files
from gsiqa.report.score_views import worst_views
from gsiqa.scoring.gate import WORST
from gsiqa.scoring.score_table import Scoring
from gsiqa.scoring.splat_rows import megabytes
from gsiqa.scoring.summary import (
    conclusion,
    digits,
    failed_rows,
    main_columns,
    method_means,
    set_means,
)

MOST_ROWS, MOST_NOTES = 40, 10
OF_METHODS = (
    "Means of the scenes' means, over the scenes that every method has. "
    "gsiqa table --against tells whether a difference is beyond chance."
)


def score_page(found: Scoring) -> Document:
    table, means = found.table, method_means(found.table)
    sets = [_table(found, "Means", set_means(table))] if len(table) > 1 and not found.splats else []
    tables = [*sets, _rows(found)]
    shown: list[Section] = [*comparison_figure(found), *worst_views(found)]
    sections: list[Section]
    if len(means) > 1:
        methods = _table(found, "Methods", means, OF_METHODS, ranks=True)
        sizes = size_plot(found, means.rename(columns={"method": "id"}))
        sections = [methods, *_findings(found), *sizes, *shown, *tables]
    else:
        # A long table would push the pictures out of sight.
        cut = len(sets) if len(table) > MOST_ROWS and not found.splats else len(tables)
        sizes = size_plot(found, sized_files(found))
        sections = [*tables[:cut], *_findings(found), *sizes, *shown, *tables[cut:]]
    failed = failed_rows(table)
    more = len(failed) - MOST_NOTES
    notes = failed[:MOST_NOTES] + [f"And {more:,} more."] * (more > 0)
    first, *others = (path.absolute().resolve().name for path in found.request.paths)
    title = f"Scores of {first}" + f" and {counted(len(others), 'other')}" * bool(others)
    return Document(title, _facts(found), notes, sections, conclusion(found))


def _facts(found: Scoring) -> dict[str, str]:
    facts, references = {}, {stimulus.reference for stimulus in found.rows.stimuli}
    if len(references) == 1 and (reference := references.pop()):
        size = f", {megabytes(reference):.3g} MB" if found.splats else ""
        facts["Reference"] = reference.name + size
    if len(views := {row.views for row in found.splats.values()} - {""}) == 1:
        facts["Views"] = views.pop()
    if found.request.gate:
        facts["Bounds"] = str(found.request.gate)
    return facts | dict(found.rows.facts)


def _findings(found: Scoring) -> list[Table]:
    table, own = found.table, {"breaches": found.request.gate, "causes": found.splats}
    scored = table[table["error"] == ""]
    texts = scored[[name for name, made in own.items() if made and scored[name].any()]]
    frame = scored[["id"]].join(texts)[texts.ne("").any(axis=1)]
    caption = f"The first {MOST_ROWS} of {len(frame):,}." * (len(frame) > MOST_ROWS)
    frame = frame[:MOST_ROWS].rename(columns={"causes": "likely causes"})
    return [Table("What is wrong", frame, caption)] if len(frame) else []


def _rows(found: Scoring) -> Table:
    frame, lead = main_columns(found.table), found.lead
    if len(frame) <= MOST_ROWS or found.splats:
        return _table(found, "Scores", frame)
    worst = frame.sort_values(lead, ascending=found.scorers[lead].info.higher_is_better)
    caption = f"The {MOST_ROWS} worst of {len(frame):,} by {lead}. --out writes them all."
    return _table(found, "Scores", worst[:MOST_ROWS], caption)


def _table(
    found: Scoring, title: str, frame: pd.DataFrame, caption: str = "", ranks: bool = False
) -> Table:
    rises = {
        n + end: s.info.higher_is_better for n, s in found.scorers.items() for end in ("", WORST)
    }
    headers = {name: name + ("↑" if up else "↓") for name, up in rises.items() if name in frame}
    shown = {header: digits(frame[name].abs().max()) for name, header in headers.items()}
    ranked = {header: rises[name] for name, header in headers.items() if ranks}
    shown["size_mb"] = 3 if "size_mb" in frame and frame["size_mb"].min() < 10 else 1
    return Table(title, frame.rename(columns=headers), caption, shown, ranked)
