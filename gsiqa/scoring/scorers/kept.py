"""Scores from earlier jobs, under keys that change with all that a score depends on."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gsiqa.errors import GsiqaError
from gsiqa.io.files import unpacked_root
from gsiqa.media.opener import Opener
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers.base import Scorer, Scores
from gsiqa.scoring.scorers.journal import Journal, discard_unused
from gsiqa.splat.paths import is_splat

LIBRARIES = ("gsiqa", "torch", "numpy", "pillow", "av", "timm", "piq")


class KeptScores:
    """A lasting scorer's serve any later job. The others' only let the same job go on."""

    def __init__(self, scorers: Sequence[Scorer], stimuli: Sequence[Stimulus]) -> None:
        discard_unused()
        self._scorers, self._stimuli = scorers, stimuli
        self._settings = {
            s: digest(_code(), s.identity, s.opener.identity, s.opener.reader) for s in scorers
        }
        # Taken before any file is read, so a file that changes meanwhile is not trusted later.
        unpacked = unpacked_root()
        self._keys = [_key(scorers[0].opener, stimulus, unpacked) for stimulus in stimuli]
        self._of_job = Journal(digest(*self._settings.values(), *stimuli))
        self._of_folder = cache(lambda scorer, path: Journal(digest(self._settings[scorer], path)))

    def row(self, place: int) -> dict[Scorer, dict[str, Any]]:
        places = ((scorer, *self._place(place, scorer)) for scorer in self._scorers)
        return {scorer: kept.rows[key] for scorer, kept, key in places if key in kept.rows}

    def add(self, place: int, scorer: Scorer, scores: Scores) -> None:
        journal, key = self._place(place, scorer)
        if key not in journal.rows:
            journal.add(key, scores)

    def finish(self) -> None:
        self._of_job.discard()

    def _place(self, place: int, scorer: Scorer) -> tuple[Journal, str]:
        path = self._stimuli[place].path
        # A splat's pictures depend on files around it too.
        if scorer.lasting and not is_splat(path):
            return self._of_folder(scorer, path.parent), self._keys[place]
        return self._of_job, f"{self._keys[place]} {self._scorers.index(scorer)}"


def _key(opener: Opener, stimulus: Stimulus, unpacked: Path) -> str:
    if stimulus.path.is_relative_to(unpacked):
        return digest(stimulus)
    try:
        return opener.key(stimulus)
    except GsiqaError:
        return digest(stimulus, "absent")


@cache
def _code() -> str:
    """A checkout changes without a new version."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    stats = ((stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, sources))
    return digest(*map(version, LIBRARIES), *stats)
