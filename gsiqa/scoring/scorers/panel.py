"""Many scorers over many stimuli, with each picture decoded once and no row stopping the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.manifest import Stimulus
from gsiqa.media.base import Media
from gsiqa.media.halves import file_and_side
from gsiqa.media.opener import Opener, kind_of
from gsiqa.media.sharing import Sharing, recent_images
from gsiqa.runtime.hardware import cores
from gsiqa.scoring.scorers.base import Outcome, Scorer, framing
from gsiqa.scoring.scorers.frames import FrameScorer, Reference, in_one_pass
from gsiqa.scoring.scorers.fused import FusedScorer

IN_STEP = 8
"""Renders of one reference that go through its frames together."""

type Row = dict[Scorer, Outcome]


def outcomes(scorers: Sequence[Scorer], stimuli: Sequence[Stimulus]) -> Iterator[list[Outcome]]:
    """For each stimulus, each scorer's. Neighbours with one reference share its features."""
    members = (s.members if isinstance(s, FusedScorer) else [s] for s in scorers)
    working = list(dict.fromkeys(scorer for group in members for scorer in group))
    comparing = any(scorer.info.needs_reference for scorer in working)
    ahead = min(2 * cores(), 2 * IN_STEP)
    with recent_images(cores(), capacity=2 * (ahead + IN_STEP)) as recent:
        sharing = Sharing(recent, framing(stimuli))
        streams = _streams(working, stimuli, sharing)
        decoder = next((scorer for scorer in working if scorer.shares_decoding), None)
        for place in range(len(stimuli)):
            if decoder:
                coming = _images(stimuli[place : place + ahead], comparing)
                recent.start(coming, decoder.opener.preparation.background)
            row = {scorer: found for stream in streams for scorer, found in next(stream).items()}
            yield [
                s.combined([row[m] for m in s.members]) if isinstance(s, FusedScorer) else row[s]
                for s in scorers
            ]


def _images(stimuli: Sequence[Stimulus], with_references: bool) -> Iterator[Path]:
    for stimulus in stimuli:
        for path in (stimulus.path, stimulus.reference if with_references else None):
            if path and kind_of(path) == "image":
                yield file_and_side(path)[0]


def _streams(
    scorers: Sequence[Scorer], stimuli: Sequence[Stimulus], sharing: Sharing
) -> list[Iterator[Row]]:
    together: dict[object, list[FrameScorer]] = {}
    streams = []
    for scorer in scorers:
        if isinstance(scorer, FrameScorer):
            alike = scorer.device, scorer.opener.preparation, scorer.opener.reader
            together.setdefault(alike, []).append(scorer)
        else:
            streams.append(_alone(scorer, stimuli, sharing))
    return [*streams, *(_frame_by_frame(each, stimuli, sharing) for each in together.values())]


def _alone(scorer: Scorer, stimuli: Sequence[Stimulus], sharing: Sharing) -> Iterator[Row]:
    done = 0
    while done < len(stimuli):
        try:
            for scores in scorer.score(stimuli[done:], sharing):
                done += 1
                yield {scorer: scores}
        except ScorerUnusable:
            raise
        except GsiqaError as error:
            done += 1
            yield {scorer: error}


def _frame_by_frame(
    scorers: Sequence[FrameScorer], stimuli: Sequence[Stimulus], sharing: Sharing
) -> Iterator[Row]:
    opener, device = replace(scorers[0].opener, sharing=sharing), scorers[0].device
    comparing = [scorer for scorer in scorers if scorer.info.needs_reference]
    for path, group in groupby(stimuli, lambda s: s.reference if comparing else None):
        paths, reference = [stimulus.path for stimulus in group], None
        lost: Row = {}
        if isinstance(opened := path and _opened(opener, path), GsiqaError):
            lost = dict.fromkeys(comparing, opened)
        elif opened is not None:
            reference = Reference(opened, device)
        able = [scorer for scorer in scorers if scorer not in lost]
        # Several at once only where that saves work: each is lost if the job is interrupted.
        moving = reference is not None and len(reference.media) > 1
        at_once = (
            IN_STEP if moving or (device.type != "cpu" and kind_of(paths[0]) == "image") else 1
        )
        for start in range(0, len(paths), at_once):
            renders = [_opened(opener, path) for path in paths[start : start + at_once]]
            yield from (row | lost for row in _rows(able, renders, reference))


def _rows(
    scorers: Sequence[FrameScorer],
    renders: Sequence[Media | GsiqaError],
    reference: Reference | None,
) -> list[Row]:
    rows: dict[int, Row] = {}
    by_length: dict[int, dict[int, Media]] = {}
    for place, render in enumerate(renders):
        if isinstance(render, GsiqaError):
            rows[place] = dict.fromkeys(scorers, render)
        elif scorers:
            by_length.setdefault(len(render), {})[place] = render
    for group in by_length.values():
        found = in_one_pass(scorers, list(group.values()), reference)
        for place, row in zip(group, found, strict=True):
            rows[place] = dict(zip(scorers, row, strict=True))
    return [rows.get(place, {}) for place in range(len(renders))]


def _opened(opener: Opener, path: Path) -> Media | GsiqaError:
    try:
        return opener.open(path)
    except GsiqaError as error:
        return error
