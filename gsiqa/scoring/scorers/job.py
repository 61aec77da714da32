"""A scoring job: checked first, resumable, and with a row for every stimulus whatever happens."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any

from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import Stimulus
from gsiqa.media.extent import extent_of
from gsiqa.media.opener import Opener
from gsiqa.media.sources import kind_of
from gsiqa.runtime.progress import progress, say
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers.base import Outcome, Scorer
from gsiqa.scoring.scorers.journal import Journal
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


def run_job(
    scorers: Sequence[Scorer], stimuli: Sequence[Stimulus], title: str = "Scoring"
) -> list[list[Result]]:
    """For each stimulus, a result for each scorer."""
    settings = [(s.identity, s.opener.identity) for s in scorers]
    journal = Journal(digest(version("gsiqa"), *settings, *stimuli))
    keys = [_key(scorers[0].opener, stimulus) for stimulus in stimuli]
    rows: list[Any] = [journal.rows.get(key) for key in keys]
    left = [place for place, row in enumerate(rows) if row is None]
    left.sort(key=lambda place: str(stimuli[place].reference))
    if done := len(stimuli) - len(left):
        say(f"Going on: {done:,} of {len(stimuli):,} rows were scored before.")
    found = progress(outcomes(scorers, [stimuli[i] for i in left]), title, len(stimuli), done)
    for place, row in zip(left, found, strict=True):
        rows[place] = list(map(_result, row))
        if not failures([rows[place]]):
            journal.add(keys[place], rows[place])
    # After failures it stays, so that mending a file costs that file alone.
    if not failures(rows):
        journal.discard()
    return rows


def failures(rows: Sequence[Sequence[Result]]) -> dict[int, str]:
    """The reasons of each row that has any, by its place."""
    reasons = (
        dict.fromkeys(result["error"] for result in row if "error" in result) for row in rows
    )
    return {place: " ".join(found) for place, found in enumerate(reasons) if found}


def _result(outcome: Outcome) -> Result:
    if isinstance(outcome, GsiqaError):
        return {"score": math.nan, "error": str(outcome)}
    return outcome


def _key(opener: Opener, stimulus: Stimulus) -> str:
    try:
        return opener.key(stimulus)
    except GsiqaError:
        return digest(stimulus, "absent")
