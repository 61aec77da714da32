"""A run's `report.html`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.analysis.stats import paired
from gsiqa.io.tables.typeset import number
from gsiqa.media.base import evenly_spread
from gsiqa.media.opener import Opener
from gsiqa.models.score_map import ScoreMap
from gsiqa.report import layouts, scorer_plots
from gsiqa.report.document import Document, Gallery, Plot, Section, Thumbnail
from gsiqa.report.published import PRINTED
from gsiqa.scoring import heat
lazy from gsiqa.scoring.scorers.base import Scorer

WORST_MISSES = MAPS = 8
FEW_SCORERS = 4
"""With more, the scorers share their plots, and only the best one's misses are shown."""


def render_page(
    results: ScoreTable,
    facts: Mapping[str, str],
    notes: list[str],
    figures: Mapping[str, Figure],
    opener: Opener,
    mapping: Sequence[Scorer] = (),
) -> str:
    """`mapping` are the scorers, in the order of `results.scorers`, for those that give maps."""
    scorers, metrics = results.scorers, results.metrics
    few, printed = len(scorers) <= FEW_SCORERS, PRINTED.get(results.name)
    if printed and not any(map(printed.row, scorers)):
        printed = None
    heading = f"Agreement with the {results.label_name}"
    sections: list[Section] = []
    if printed or len(scorers) > 1:
        sections.append(layouts.overview(heading, metrics, printed))
        heading = "Every figure"
    if len(scorers) > 1:
        sections += _side_by_side(results)
    every_figure = layouts.details(heading, metrics)
    plots = [Plot(title, figure) for title, figure in figures.items()]
    if few:
        sections += [every_figure, *plots, *_worst_misses(results, scorers, opener)]
    else:
        ranked = metrics[
            (metrics["subset"] == "all") & metrics["scorer"].isin(scorers)
        ].sort_values("srcc", ascending=False)
        sections += [
            *map(scorer_plots.scatters, results.by_label()),
            *plots,
            *_worst_misses(results, [ranked["scorer"].iloc[0]], opener),
            *(layouts.not_run(printed, scorers) if printed else []),
            every_figure,
        ]
    for name, scorer in zip(scorers, mapping, strict=False):
        if scorer.has_maps and scorer.seen is not None:
            sections.append(_quality_maps(results, name, scorer))
    title = f"{', '.join(scorers) if few else f'{len(scorers)} scorers'} on {results.name}"
    return Document(title, facts, notes, sections).html()


def _side_by_side(results: ScoreTable) -> list[Plot]:
    pairs = paired.compare(results.turned()[results.scorers], results.labels, results.scenes)
    tested = [scorer_plots.significance(pairs)] if pairs["p"].count() else []
    return [scorer_plots.ranking(results.metrics), *tested]


def _quality_maps(results: ScoreTable, name: str, scorer: Scorer) -> Gallery:
    """Rows spread from the best label to the worst."""
    rows, pictures = results.predictions, []
    ranked = rows[np.isfinite(rows[name])].sort_values("mos", ascending=False, kind="stable").index
    for i in ranked[evenly_spread(len(ranked), MAPS)]:
        path, reference = results.rows.loc[i, ["path", "reference"]]
        found = scorer.quality_map(Path(path), Path(reference) if reference else None)
        drawn = heat.overlay(found.frame, found.loss, found.cell)
        pictures.append(Thumbnail.of(drawn, _headline(results, name, i), rows["id"][i]))
    return Gallery(f"Quality maps of {name}", pictures, heat.CAPTION)


def _headline(results: ScoreTable, scorer: str, row: int) -> str:
    label, score = (number(results.predictions[column][row], 2) for column in ("mos", scorer))
    return f"{results.label_name} {label}, scored {score}"


def _worst_misses(results: ScoreTable, scorers: list[str], opener: Opener) -> list[Gallery]:
    """The largest errors once scale and offset are set aside, as a correlation sets them aside."""
    rows, galleries = results.predictions, []
    for scorer in scorers:
        if not len(usable := np.flatnonzero(np.isfinite(rows[scorer]))):
            continue
        turned, labels = results.turned()[scorer].to_numpy()[usable], rows["mos"].to_numpy()[usable]
        errors = abs(ScoreMap.fitted(turned, labels).targets(labels) - turned)
        pictures = []
        for i in usable[(-errors).argsort(kind="stable")[:WORST_MISSES]]:
            media = opener.open(Path(results.rows["path"][i]))
            (frame,) = media.frames([len(media) // 2])
            pictures.append(Thumbnail.of(frame, _headline(results, scorer, i), rows["id"][i]))
        caption = (
            "Chosen after giving the scores the labels' mean and spread, since a correlation "
            "ignores both."
        )
        galleries.append(Gallery(f"Worst misses of {scorer}", pictures, caption))
    return galleries
