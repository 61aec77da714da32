"""Scorers that go frame by frame, and the pass that feeds them all from one decoding."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch

from gsiqa.errors import GsiqaError, ScorerUnusable
from gsiqa.media.base import Media, evenly_spread
from gsiqa.media.in_step import StepCheck, probed_frames, thumbnail
from gsiqa.media.paired import require_same_length, require_same_size
from gsiqa.media.reading import LazyFrame, lazy_frames
from gsiqa.scoring.metrics.base import Picture
from gsiqa.scoring.scorers.base import Outcome, Scorer, Scores

PIXELS_AT_ONCE = {"cpu": 0, "other": 4_000_000}
"""In one batch. A CPU is fastest with one picture in its cache."""
ROOM_FOR_FEATURES = 400_000_000
"""In bytes, for a reference that serves several renders."""


@dataclass
class FrameBatch:
    """Frames of one size."""

    frames: Sequence[LazyFrame]
    device: torch.device
    shared: bool = False

    @cached_property
    def picture(self) -> Picture:
        pixels = torch.from_numpy(np.stack([frame.pixels for frame in self.frames])).to(self.device)
        planes = pixels.permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)
        return Picture(planes.div_(255), max(0, ROOM_FOR_FEATURES - planes.nbytes) * self.shared)

    @cached_property
    def thumbnails(self) -> list[np.ndarray]:
        return [thumbnail(frame.pixels) for frame in self.frames]


class FrameScorer(Scorer):
    device: torch.device
    frames: int | None = None
    """The most frames of a video to look at, evenly spread. None is all."""

    @property
    def kin(self) -> object:
        """The same for scorers that can share a pass."""
        return self.device, self.opener.identity

    @abstractmethod
    def tally(self) -> Any:
        """Where one stimulus's frames are added up."""

    @abstractmethod
    def add(
        self, tallies: Sequence[Any], renders: FrameBatch, reference: FrameBatch | None
    ) -> None: ...

    @abstractmethod
    def total(self, tally: Any) -> Scores: ...

    def of_media(self, media: Media, reference: Media | None) -> Scores:
        other = None if reference is None else Reference(reference, self.device, shared=False)
        ((outcome,),) = in_one_pass([self], [media], other)
        if isinstance(outcome, GsiqaError):
            raise outcome
        return outcome


@dataclass
class Reference:
    media: Media
    device: torch.device
    shared: bool = True
    """Whether several renders will be compared with it."""

    def batches(self, indices: Sequence[int]) -> Iterator[FrameBatch]:
        """A still keeps its features for its next renders. A video's go frame by frame."""
        return iter([self._still]) if len(self.media) == 1 else self._batches(indices)

    @cached_property
    def _still(self) -> FrameBatch:
        return next(self._batches([0]))

    def _batches(self, indices: Sequence[int]) -> Iterator[FrameBatch]:
        frames = lazy_frames(self.media, indices)
        return (FrameBatch([frame], self.device, self.shared) for frame in frames)


@dataclass
class _Row:
    frames: Iterator[LazyFrame]
    tallies: dict[FrameScorer, Any]
    in_step: StepCheck
    faults: dict[FrameScorer, GsiqaError] = field(default_factory=dict)

    def fail(self, scorers: Sequence[FrameScorer], error: GsiqaError) -> None:
        self.faults = dict.fromkeys(scorers, error) | self.faults

    def outcome(self, scorer: FrameScorer) -> Outcome:
        try:
            return self.faults.get(scorer) or scorer.total(self.tallies[scorer])
        except GsiqaError as error:
            return error


@torch.no_grad()
def in_one_pass(
    scorers: Sequence[FrameScorer], renders: Sequence[Media], reference: Reference | None
) -> list[list[Outcome]]:
    """For each render, each scorer's outcome. The renders, all of one length, go in step."""
    length = len(renders[0])
    wanted = {scorer: set(evenly_spread(length, scorer.frames)) for scorer in scorers}
    probed = probed_frames(renders[0]) if reference else set()
    indices = sorted(probed.union(*wanted.values()))
    rows = [
        _Row(lazy_frames(media, indices), {s: s.tally() for s in scorers}, StepCheck(media))
        for media in renders
    ]
    comparing = [scorer for scorer in scorers if scorer.info.needs_reference]

    def fail_comparisons(error: GsiqaError) -> None:
        for row in rows:
            row.fail(comparing, error)

    references: Iterator[FrameBatch] = iter(())
    try:
        if reference:
            require_same_length(renders[0], reference.media)
            references = reference.batches(indices)
    except GsiqaError as error:
        fail_comparisons(error)
    for index in indices:
        other = None
        try:
            other = next(references, None)
        except GsiqaError as error:
            fail_comparisons(error)
        for group, batch in _batches(rows, scorers):
            for place, row in enumerate(group):
                try:
                    if other:
                        require_same_size(batch.frames[place].size, other.frames[0].size)
                    if other and index in probed and not row.faults.keys() >= set(comparing):
                        row.in_step.add(index, batch.thumbnails[place], other.thumbnails[0])
                except GsiqaError as error:
                    row.fail(comparing, error)
            for scorer in (scorer for scorer in scorers if index in wanted[scorer]):
                _add(scorer, group, batch, other)
    return [[row.outcome(scorer) for scorer in scorers] for row in rows]


def _batches(
    rows: list[_Row], scorers: Sequence[FrameScorer]
) -> Iterator[tuple[list[_Row], FrameBatch]]:
    """The next frame of each row that is still wanted, gathered by size."""
    by_size: dict[tuple[int, int], list[tuple[_Row, LazyFrame]]] = {}
    for row in (row for row in rows if len(row.faults) < len(scorers)):
        try:
            frame = next(row.frames)
            by_size.setdefault(frame.size, []).append((row, frame))
        except GsiqaError as error:
            row.fail(scorers, error)
    device = scorers[0].device
    pixels = PIXELS_AT_ONCE.get(device.type, PIXELS_AT_ONCE["other"])
    for (width, height), found in by_size.items():
        at_once = max(1, pixels // (width * height))
        for start in range(0, len(found), at_once):
            group, frames = zip(*found[start : start + at_once], strict=True)
            yield list(group), FrameBatch(frames, device)


def _add(
    scorer: FrameScorer, rows: list[_Row], batch: FrameBatch, reference: FrameBatch | None
) -> None:
    if all(scorer in row.faults for row in rows):
        return
    try:
        scorer.add([row.tallies[scorer] for row in rows], batch, reference)
    except ScorerUnusable:
        raise
    except GsiqaError as error:
        for row in rows:
            row.fail([scorer], error)
