"""A scoring job: checked first, resumable, and with a row for every stimulus whatever happens."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from gsiqa.catalogue import without_reference
from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import Stimulus
from gsiqa.media.extent import extent_of
from gsiqa.media.sources import kind_of
from gsiqa.runtime.hardware import freed_memory_kept
from gsiqa.runtime.progress import progress, say
from gsiqa.scoring.scorers.base import Outcome, Scorer
from gsiqa.scoring.scorers.kept import KeptScores
from gsiqa.scoring.scorers.outcomes import outcomes
from gsiqa.splat.paths import is_splat

type Result = dict[str, Any]
"""One scorer's scores for one stimulus, or `{"score": nan, "error": reason}`."""


def column_names(scorers: Sequence[Scorer], taken: Sequence[str]) -> list[str]:
    """Numbered where two scorers have one name, as two checkpoints of a model do."""
    names = [scorer.info.name for scorer in scorers]
    counts = Counter([*names, *taken])
    return [f"{name}_{n}" if counts[name] > 1 else name for n, name in enumerate(names, 1)]


def check_fit(scorers: Sequence[Scorer], stimuli: Sequence[Stimulus]) -> None:
    """Refuse now what shows that the wrong files were given. Damaged ones get their row later."""
    for scorer in (scorer for scorer in scorers if len(scorer.info.kinds) == 1):
        for stimulus in stimuli:
            scorer.require_kind(kind_of(stimulus.path), stimulus.path)
    comparing = [scorer for scorer in scorers if scorer.info.needs_reference]
    if not comparing:
        return
    if alone := [str(stimulus.path) for stimulus in stimuli if not stimulus.reference]:
        title = f"{comparing[0].info.name} needs a reference, and these have none"
        way = "Give one with --reference, reference=, or a label table's `reference` column."
        way += f" Without one, --scorer can be {without_reference()}."
        raise GsiqaError(f"{listing(title, alone)}\n{way}")
    unlike, extent = [], cache(extent_of)
    for path, reference in ((s.path, s.reference) for s in stimuli if s.reference):
        if is_splat(path) != is_splat(reference):
            unlike.append(f"{path} and {reference} are not both splats")
        elif not is_splat(path) and not comparing[0].opener.preparation.resize:
            with suppress(GsiqaError):
                if not (own := extent(path)).fits(other := extent(reference)):
                    unlike.append(f"{path} is {own}, and {reference} is {other}")
    if unlike:
        raise GsiqaError(listing("Renders differ from their references in size or length", unlike))


@freed_memory_kept()
def run_job(
    scorers: Sequence[Scorer],
    stimuli: Sequence[Stimulus],
    title: str = "Scoring",
    watch: Callable[[int, dict[Scorer, Outcome]], None] | None = None,
) -> list[list[Result]]:
    """For each stimulus, a result for each scorer. Only those that are not kept are computed.

    `watch` gets each place and its fresh outcomes, which is how maps leave without piling up.
    """
    kept = KeptScores(scorers, stimuli)
    rows = [kept.row(place) for place in range(len(stimuli))]
    left: dict[tuple[Scorer, ...], list[int]] = {}
    for place in sorted(range(len(rows)), key=lambda place: str(stimuli[place].reference)):
        if lacking := tuple(s for s in scorers if s.adds_maps or s not in rows[place]):
            left.setdefault(lacking, []).append(place)
    if done := len(stimuli) - sum(map(len, left.values())):
        say(f"{done:,} of {len(stimuli):,} rows were scored before, and are unchanged.")
    fresh = (
        (place, dict(zip(lacking, row, strict=True)))
        for lacking, places in left.items()
        for place, row in zip(places, outcomes(lacking, [stimuli[i] for i in places]), strict=True)
    )
    for place, found in progress(fresh, title, len(stimuli), done):
        if watch:
            watch(place, found)
        for scorer, outcome in found.items():
            rows[place][scorer] = result_of(outcome)
            if isinstance(outcome, dict):
                kept.add(place, scorer, outcome)
    results = [[row[scorer] for scorer in scorers] for row in rows]
    # After failures all stays, so that mending a file costs that file alone.
    if not failures(results):
        kept.finish()
    return results


def failures(rows: Sequence[Sequence[Result]]) -> dict[int, str]:
    """The reasons of each row that has any, by its place."""
    reasons = (
        dict.fromkeys(result["error"] for result in row if "error" in result) for row in rows
    )
    return {place: " ".join(found) for place, found in enumerate(reasons) if found}


def result_of(outcome: Outcome) -> Result:
    if isinstance(outcome, GsiqaError):
        return {"score": math.nan, "error": str(outcome)}
    return dict(outcome)
