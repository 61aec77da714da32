"""A splat's scores, from pictures of it and of its reference."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from statistics import fmean

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.media.base import InMemory
from gsiqa.scoring.gate import WORST
from gsiqa.scoring.metrics.psnr import Psnr
from gsiqa.scoring.scorers.base import Mapped, Outcome, Scorer, Scores
from gsiqa.scoring.scorers.frames import FrameScorer, Reference, in_one_pass
from gsiqa.scoring.scorers.fused import FusedScorer, working_scorers
from gsiqa.splat.silhouette import ViewPair


@dataclass(frozen=True)
class ViewScores:
    """One scorer's."""

    views: list[Scores]
    higher_is_better: bool

    @property
    def worst_first(self) -> list[int]:
        sign = 1 if self.higher_is_better else -1
        return sorted(range(len(self.views)), key=lambda view: sign * self.views[view]["score"])

    def summary(self) -> Scores:
        """The means of the score and of its parts, and the worst view's score."""
        worst = self.views[self.worst_first[0]]
        scores = {part: fmean(view[part] for view in self.views) for part in worst}
        scores[WORST.removeprefix("_")] = worst["score"]
        return Mapped(scores, worst.map) if isinstance(worst, Mapped) else scores

    def add(self, scores: Scores) -> None:
        """Only the worst view keeps its map."""
        self.views.append(scores)
        for view in self.worst_first[1:] if isinstance(scores, Mapped) else ():
            self.views[view] = dict(self.views[view])


def scores_of(scorers: Sequence[Scorer], pair: ViewPair) -> list[Outcome]:
    """For one view. The metrics share their work."""
    found: dict[Scorer, Outcome] = {}
    working = working_scorers(scorers)
    for scorer in (scorer for scorer in working if scorer not in found):
        resized = scorer.opener.preparation.resized
        render, reference = (InMemory([resized(side)]) for side in (pair.picture, pair.reference))
        if isinstance(scorer, FrameScorer):
            alike = [s for s in working if isinstance(s, FrameScorer) and s.kin == scorer.kin]
            (row,) = in_one_pass(alike, [render], Reference(reference, scorer.device))
            for each, outcome in zip(alike, row, strict=True):
                found[each] = _over_the_model(each.info.name, outcome, pair.coverage)
            continue
        try:
            other = reference if scorer.info.needs_reference else None
            found[scorer] = scorer.of_media(render, other)
        except ScorerUnusable:
            raise
        except GsiqaError as error:
            found[scorer] = error
    return [s.combined(found) if isinstance(s, FusedScorer) else found[s] for s in scorers]


def view_scores(
    scorers: Sequence[Scorer], pairs: Iterable[ViewPair]
) -> list[ViewScores | GsiqaError]:
    """Each view is scored as a picture, since neighbours in the list are no steps of a motion."""
    found: list[ViewScores | GsiqaError] = [
        ViewScores([], s.info.higher_is_better) for s in scorers
    ]
    for pair in pairs:
        for place, outcome in enumerate(scores_of(scorers, pair)):
            if not isinstance(so_far := found[place], ViewScores):
                continue
            if isinstance(outcome, GsiqaError):
                found[place] = GsiqaError(f"In the view {pair.name!r}: {outcome}")
            else:
                so_far.add(outcome)
    return found


def splat_row(
    scorers: Sequence[Scorer], names: Sequence[str], pairs: Iterable[ViewPair]
) -> dict[str, float]:
    """NAME, NAME_worst and any parts, as a gate takes them. The first fault is raised."""
    row: dict[str, float] = {}
    for name, found in zip(names, view_scores(scorers, pairs), strict=True):
        if isinstance(found, GsiqaError):
            raise found
        row |= {name if k == "score" else f"{name}_{k}": v for k, v in found.summary().items()}
    return row


def _over_the_model(metric: str, outcome: Outcome, coverage: float) -> Outcome:
    """A mean over pixels, as if the empty background were not among them."""
    if isinstance(outcome, GsiqaError):
        return outcome
    scores, score = copy(outcome), outcome["score"]
    if metric == "psnr" and score < Psnr.perfect:
        scores["score"] = max(0, score + 10 * math.log10(coverage))
    elif metric in ("ssim", "ssim_3dgs"):
        scores["score"] = max(-1, 1 - (1 - score) / coverage)
    elif metric.startswith("lpips_"):
        scores["score"] = score / coverage
    return scores
