"""The scorer interface."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from jaxtyping import Float

from gsiqa.datasets.seen import Seen
from gsiqa.errors import GsiqaError
from gsiqa.manifest import Stimulus
from gsiqa.media.arrays import batch_pairs, from_memory
from gsiqa.media.base import Frame, InMemory, Kind, Media
from gsiqa.media.opener import Opener
from gsiqa.media.sources import kind_of
from gsiqa.runtime.hardware import freed_memory_kept
from gsiqa.splat.paths import is_splat
lazy from gsiqa.scoring import splat_rows  # It is built on scorers, and serves their calls.

type Scores = dict[str, float]
"""`score`, and any parts of it."""
type Outcome = Scores | GsiqaError

WHO_HAS_MAPS = "splatqa, SSIM, LPIPS and DISTS do."


@dataclass(frozen=True)
class ScorerInfo:
    name: str
    kinds: tuple[Kind, ...] = ("image", "video")
    needs_reference: bool = False
    higher_is_better: bool = True


@dataclass(frozen=True)
class QualityMap:
    frame: Frame
    scores: Float[np.ndarray, "rows columns"]
    """Each cell's, on the scorer's scale. For an image their mean is its score."""
    cell: int
    """The side of a cell in pixels. The last row and column may be narrower."""
    loss: Float[np.ndarray, "rows columns"]
    """0 where a cell is flawless or as the best training label, 1 where it is as the worst."""


class Mapped(dict[str, float]):
    """Scores, with the map that the same pass gave."""

    def __init__(self, scores: Scores, found: QualityMap) -> None:
        super().__init__(scores)
        self.map = found


class Scorer(ABC):
    """A metric, checkpoint, language model or fusion, as `gsiqa.load` returns it.

    Call it on one picture or video, or give `batch` several. It never sees a label.

    >>> import gsiqa, torch
    >>> psnr = gsiqa.load("psnr")
    >>> photos = torch.zeros(2, 3, 16, 16)
    >>> renders = photos + torch.tensor([0.2, 1.0]).view(2, 1, 1, 1)
    >>> round(psnr(renders[0], photos[0]), 2)
    13.98
    >>> psnr.batch(renders, photos).round(2).tolist()
    [13.98, 0.0]
    >>> round(psnr(renders, photos, video=True), 2)
    6.99
    """

    info: ScorerInfo
    opener: Opener
    identity: str
    """Changes with whatever changes a score, so that a resumed job never mixes two scorers."""
    seen: Seen | None = None
    lasting = False
    """Whether `identity` is so complete that finished scores may be kept for later jobs."""
    has_maps = False
    adds_maps = False
    """Set on a copy of a scorer that has maps. Its scores are then `Mapped`."""
    shares_decoding = True
    """False if it opens files in other processes."""

    @abstractmethod
    def of_media(self, media: Media, reference: Media | None) -> Scores: ...

    def score(self, stimuli: Sequence[Stimulus]) -> Iterator[Scores]:
        """One result for each stimulus, in order. The first that fails raises."""
        return (self.of_media(*self.opened(stimulus)) for stimulus in stimuli)

    def __call__(self, media: Any, reference: Any = None, *, video: bool = False) -> float:
        """The score of one picture, video or splat.

        Args:
            media: A path, a Pillow image, an array (height, width[, channels]) or a tensor
                (channels, height, width). Values are bytes, or floats from 0 to 1; there are
                1, 3 or 4 channels.
            reference: The same, for a scorer that compares.
            video: An array or tensor has one more axis in front, which is time. Without this, such
                input is refused wherever it could be a batch.
        """
        return self.parts(media, reference, video=video)["score"]

    @freed_memory_kept()
    def batch(self, media: Any, reference: Any = None) -> Float[np.ndarray, " batch"]:
        """A score for each of several pictures or videos.

        Args:
            media: A tensor (batch, [time,] channels, height, width), an array
                (batch, [time,] height, width, channels), or a list of what a call takes.
            reference: As many again, or one path or picture for them all.
        """
        pairs = batch_pairs(media, reference if self.info.needs_reference else None)
        stimuli = [self._stimulus(*pair) for pair in pairs]
        if any(stimulus and is_splat(stimulus.path) for stimulus in stimuli):
            return np.array([self(render, other, video=True) for render, other in pairs])
        found = self.score(list(filter(None, stimuli))) if all(stimuli) else self._each(pairs)
        return np.array([scores["score"] for scores in found])

    @freed_memory_kept()
    def parts(self, media: Any, reference: Any = None, *, video: bool = False) -> Scores:
        """`score`, and what it is made of, such as a network's branches. Takes a call's input."""
        if stimulus := self._stimulus(media, reference):
            if not (is_splat(stimulus.path) and "image" in self.info.kinds):
                return next(self.score([stimulus]))
            return splat_rows.scores_of_file(self, stimulus)
        return self.of_media(*self.opened(media, reference, video))

    def quality_map(self, media: Any, reference: Any = None, *, video: bool = False) -> QualityMap:
        """Where a picture, or one frame of a video, loses score. Takes what a call takes."""
        if not self.has_maps:
            raise GsiqaError(f"{self.info.name} gives no quality map. {WHO_HAS_MAPS}")
        found = self.mapping().of_media(*self.opened(media, reference, video))
        assert isinstance(found, Mapped)
        return found.map

    def mapping(self) -> Self:
        """The same scorer, but with `adds_maps` if it has any."""
        twin = copy(self)
        twin.adds_maps = self.has_maps
        return twin

    def opened(
        self, media: Any, reference: Any = None, video: bool = False
    ) -> tuple[Media, Media | None]:
        """What a call was given, as frames. A reference that is not needed is not opened."""
        opener, compares = self.opener, self.info.needs_reference
        if stimulus := self._stimulus(media, reference):
            pair = opener.pair(stimulus) if compares else None
            return (pair.render, pair.reference) if pair else (opener.open(stimulus), None)
        given = (media, reference)[: 1 + compares]
        sources = [_as_path(each) or from_memory(each) for each in given]
        lengths = [len(source) for source in sources if isinstance(source, InMemory)]
        moving = any(kind_of(source) == "video" for source in sources if isinstance(source, Path))
        if max(lengths) > 1 and not (video or moving) and "image" in self.info.kinds:
            raise GsiqaError(
                f"These {max(lengths)} pictures could be a batch or a video. For a score each, "
                "call scorer.batch(...). For one score of them as a video, add video=True."
            )
        self.require_kind("video" if moving or max(lengths) > 1 else "image", "this input")
        readings = [opener.reading(source) for source in sources]
        if not compares:
            return opener.read(readings[0]), None
        render, other = opener.matched(readings[0], readings[1])
        return opener.read(render), opener.read(other)

    def require_kind(self, kind: Kind, what: object) -> None:
        if kind not in self.info.kinds:
            raise GsiqaError(f"{self.info.name} scores videos, not still images: {what}.")

    def _each(self, pairs: Sequence[tuple[Any, Any]]) -> Iterator[Scores]:
        """Of a batch that is, in part or whole, in memory."""
        return (self.parts(*pair, video=True) for pair in pairs)

    def _stimulus(self, media: Any, reference: Any) -> Stimulus | None:
        """None if some of it is in memory."""
        stimulus = media if isinstance(media, Stimulus) else None
        if stimulus:
            media, reference = stimulus.path, stimulus.reference
        if self.info.needs_reference and reference is None:
            raise GsiqaError(f"{self.info.name} needs a reference: add reference=...")
        path, other = map(_as_path, (media, reference))
        if not path or (self.info.needs_reference and not other):
            return None
        self.require_kind(kind_of(path), path)
        return stimulus or Stimulus(path, other)


def _as_path(media: Any) -> Path | None:
    return Path(media).expanduser().absolute() if isinstance(media, str | os.PathLike) else None
