"""Many scorers over many stimuli, with each picture decoded once and no row stopping the rest."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import batched, chain, groupby, islice
from pathlib import Path

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.media.base import Media, Pixels
from gsiqa.media.opener import Opener
from gsiqa.media.prefetch import prefetching
from gsiqa.media.reading import Reading
from gsiqa.media.sources import kind_of
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.hardware import cores
from gsiqa.scoring.scorers.base import Outcome, Scorer
from gsiqa.scoring.scorers.frames import FrameScorer, Reference, in_one_pass
from gsiqa.scoring.scorers.fused import FusedScorer, working_scorers

AT_ONCE = 8
"""Renders of one reference that go through its frames together."""

type Row = dict[Scorer, Outcome]
type Decode = Callable[[Path], Pixels]


def outcomes(scorers: Sequence[Scorer], stimuli: Sequence[Stimulus]) -> Iterator[list[Outcome]]:
    """For each stimulus, each scorer's. Neighbours with one reference share its features."""
    working = working_scorers(scorers)
    comparing = any(scorer.info.needs_reference for scorer in working)
    ahead = min(2 * cores(), 2 * AT_ONCE) * any(scorer.shares_decoding for scorer in working)
    with prefetching(cores(), capacity=3 * (ahead + AT_ONCE)) as start_decoding:
        streams = _streams(working, stimuli, lambda file: start_decoding(file).result())
        for place in range(len(stimuli)):
            for coming in stimuli[place : place + ahead]:
                for path in (coming.path, coming.reference if comparing else None):
                    if path and kind_of(path) == "image":
                        start_decoding(path)
            row = {scorer: found for stream in streams for scorer, found in next(stream).items()}
            yield [s.combined(row) if isinstance(s, FusedScorer) else row[s] for s in scorers]


def _streams(
    scorers: Sequence[Scorer], stimuli: Sequence[Stimulus], decode: Decode
) -> list[Iterator[Row]]:
    together: dict[object, list[FrameScorer]] = {}
    streams = []
    for scorer in scorers:
        if isinstance(scorer, FrameScorer):
            together.setdefault(scorer.kin, []).append(scorer)
        else:
            streams.append(_alone(scorer, stimuli, decode))
    return [*streams, *(_frame_by_frame(each, stimuli, decode) for each in together.values())]


def _alone(scorer: Scorer, stimuli: Sequence[Stimulus], decode: Decode) -> Iterator[Row]:
    working, done = copy(scorer), 0
    if scorer.shares_decoding:
        working.opener = replace(scorer.opener, decode=decode)
    while done < len(stimuli):
        try:
            for scores in working.score(stimuli[done:]):
                done += 1
                yield {scorer: scores}
        except ScorerUnusable:
            raise
        except GsiqaError as error:
            done += 1
            yield {scorer: error}


def _frame_by_frame(
    scorers: Sequence[FrameScorer], stimuli: Sequence[Stimulus], decode: Decode
) -> Iterator[Row]:
    opener, device = replace(scorers[0].opener, decode=decode), scorers[0].device
    comparing = [scorer for scorer in scorers if scorer.info.needs_reference]
    blind = [scorer for scorer in scorers if scorer not in comparing]

    def readings(stimulus: Stimulus) -> tuple[Reading, Reading, Reading | GsiqaError | None]:
        """The render on its own, the render to compare, and its reference."""
        alone = opener.reading(stimulus)
        try:
            compared, other = opener.readings(stimulus) if comparing else (alone, None)
        except GsiqaError as error:
            return alone, alone, error
        return alone, compared, other

    for other, group in groupby(map(readings, stimuli), lambda found: found[2]):
        opened = _opened(opener, other) if isinstance(other, Reading) else other
        lost: Row = dict.fromkeys(comparing, opened) if isinstance(opened, GsiqaError) else {}
        head, reference = list(islice(group, 2)), None
        if not (opened is None or isinstance(opened, GsiqaError)):
            reference = Reference(opened, device, shared=len(head) > 1)
        # Several at once only where that saves work: each is lost if the job is interrupted.
        moving = len(reference.media) > 1 if reference else kind_of(stimuli[0].path) == "video"
        several = bool(reference) if moving else device.type != "cpu"
        for some in batched(chain(head, group), AT_ONCE if several else 1, strict=False):
            alone, compared, _ = zip(*some, strict=True)
            if not reference:
                yield from (row | lost for row in _rows(blind, opener, alone, None))
            elif not blind or alone == compared:
                yield from _rows(scorers, opener, compared, reference)
            else:
                first = _rows(blind, opener, alone, None)
                second = _rows(comparing, opener, compared, reference)
                yield from (a | b for a, b in zip(first, second, strict=True))


def _rows(
    scorers: Sequence[FrameScorer],
    opener: Opener,
    renders: Sequence[Reading],
    reference: Reference | None,
) -> list[Row]:
    rows: list[Row] = [{} for _ in renders]
    by_length: dict[int, dict[int, Media]] = {}
    for place, reading in enumerate(renders if scorers else ()):
        if isinstance(render := _opened(opener, reading), GsiqaError):
            rows[place] = dict.fromkeys(scorers, render)
        else:
            by_length.setdefault(len(render), {})[place] = render
    for group in by_length.values():
        found = in_one_pass(scorers, list(group.values()), reference)
        for place, row in zip(group, found, strict=True):
            rows[place] = dict(zip(scorers, row, strict=True))
    return rows


def _opened(opener: Opener, reading: Reading) -> Media | GsiqaError:
    try:
        return opener.read(reading)
    except GsiqaError as error:
        return error
