"""Splat files against their references, each of which is drawn once."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.media.stimulus import Stimulus
from gsiqa.scoring.renders.run_facts import RunFacts
from gsiqa.scoring.scorers.base import Outcome, Scorer, Scores
from gsiqa.scoring.scorers.outcomes import outcomes
from gsiqa.scoring.view_scores import ViewScores, view_scores
from gsiqa.splat.causes import likely_causes
from gsiqa.splat.comparison import ReferenceViews, ViewOptions
from gsiqa.splat.paths import is_splat, splat_files
from gsiqa.splat.silhouette import ViewPair

WORST_KEPT = 3


@dataclass(frozen=True)
class SplatRow:
    outcomes: dict[Scorer, Outcome]
    size_mb: float
    gaussians: int | None = None
    causes: Sequence[str] = ()
    views: str = ""
    """How they were chosen."""
    worst: Sequence[tuple[ViewPair, float]] = field(default_factory=list)
    """The worst views, with their scores."""


def splat_rows(
    scorers: Sequence[Scorer],
    stimuli: Sequence[Stimulus],
    options: ViewOptions,
    ranking: Scorer | None = None,
) -> Iterator[tuple[int, SplatRow]]:
    """With each one's place. The views that `ranking` finds worst are kept."""

    def framing(place: int) -> tuple[Path, str]:
        each = stimuli[place]
        framed_on = each.reference if each.reference and is_splat(each.reference) else each.path
        return framed_on, options.background or each.background or ""

    for (path, background), group in groupby(sorted(range(len(stimuli)), key=framing), framing):
        views: ReferenceViews | GsiqaError
        try:
            views = ReferenceViews(path, replace(options, background=background or None))
        except GsiqaError as error:
            views = error
        for place in group:
            size = megabytes(stimuli[place].path)
            try:
                if isinstance(views, GsiqaError):
                    raise views
                row = _row(scorers, stimuli[place], views, size, ranking)
            except ScorerUnusable:
                raise
            except GsiqaError as error:
                # A new one, since the traceback holds the models.
                row = SplatRow(dict.fromkeys(scorers, GsiqaError(str(error))), size)
            yield place, row
        del views


def scores_of_file(scorer: Scorer, stimulus: Stimulus) -> Scores:
    """As its row would have them."""
    options = ViewOptions(frames=scorer.opener.views, background=scorer.opener.background)
    ((_, row),) = splat_rows([scorer], [RunFacts().added_to(stimulus)], options)
    if isinstance(outcome := row.outcomes[scorer], GsiqaError):
        raise outcome
    return outcome


def megabytes(path: Path) -> float:
    with suppress(OSError):
        return sum(file.stat().st_size for file in splat_files(path)) / 1e6
    return math.nan


def _row(
    scorers: Sequence[Scorer],
    stimulus: Stimulus,
    views: ReferenceViews,
    size: float,
    ranking: Scorer | None,
) -> SplatRow:
    model = views.read(stimulus.path)
    stills = [scorer for scorer in scorers if "image" in scorer.info.kinds]
    pairs = list(views.pairs(model)) if ranking in stills else []
    scored = view_scores(stills, pairs or views.pairs(model)) if stills else []
    found = dict(zip(stills, scored, strict=True))
    worst = []
    if ranking and isinstance(ranked := found.get(ranking), ViewScores):
        worst = [(pairs[i], ranked.views[i]["score"]) for i in ranked.worst_first[:WORST_KEPT]]
    row = {s: each.summary() if isinstance(each, ViewScores) else each for s, each in found.items()}
    # A model of videos needs a camera that moves.
    if moving := [scorer for scorer in scorers if scorer not in stills]:
        (on_orbit,) = outcomes(moving, [stimulus])
        row.update(zip(moving, on_orbit, strict=True))
    causes = likely_causes(model, views.gaussians) if model is not views.gaussians else []
    return SplatRow(row, size, len(model), causes, views.described if stills else "an orbit", worst)
