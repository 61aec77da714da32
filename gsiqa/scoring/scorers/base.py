"""The scorer interface."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float

from gsiqa.datasets.seen import Seen
from gsiqa.errors import GsiqaError
from gsiqa.manifest import Stimulus
from gsiqa.media.arrays import from_memory
from gsiqa.media.base import Frame, Kind, Media
from gsiqa.media.opener import Opener, is_splat, kind_of
from gsiqa.media.sharing import NOTHING_SHARED, Sharing

type Scores = dict[str, float]
"""`score`, and any parts of it."""
type Outcome = Scores | GsiqaError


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
    """Each cell's, on the labels' scale. For an image their mean is its score."""
    cell: int
    """The side of a cell in pixels. The last row and column may be narrower."""
    loss: Float[np.ndarray, "rows columns"]
    """0 where a cell scores as the best training label did, 1 as the worst."""


class Scorer(ABC):
    """Metrics, checkpoints, language models and fusions. None of them ever sees a label."""

    info: ScorerInfo
    opener: Opener
    identity: str
    """Changes with whatever changes a score, so that a resumed job never mixes two scorers."""
    seen: Seen | None = None
    has_maps = False
    shares_decoding = True
    """False if it opens files in other processes."""

    @abstractmethod
    def of_media(self, media: Media, reference: Media | None) -> Scores: ...

    def score(
        self, stimuli: Sequence[Stimulus], sharing: Sharing = NOTHING_SHARED
    ) -> Iterator[Scores]:
        """One result for each stimulus, in order. The first that fails raises."""
        opener = replace(self.opener, sharing=sharing)
        for stimulus in stimuli:
            other = stimulus.reference if self.info.needs_reference else None
            yield self.of_media(opener.open(stimulus.path), opener.open(other) if other else None)

    def __call__(self, media: Any, reference: Any = None) -> float:
        """Score a path, a Pillow image, an array or a tensor."""
        return self.parts(media, reference)["score"]

    def parts(self, media: Any, reference: Any = None) -> Scores:
        """`score`, and what it is made of, such as the scores of a network's branches."""
        path, other = map(_as_path, (media, reference))
        if path and (other or not self.info.needs_reference):
            self.require_kind(kind_of(path), path)
            stimulus = Stimulus(path, other)
            return next(self.score([stimulus], Sharing(framed_on=framing([stimulus]))))
        return self.of_media(*self.opened(media, reference))

    def quality_map(self, media: Any, reference: Any = None) -> QualityMap:
        """Takes what a call takes."""
        raise GsiqaError(f"{self.info.name} gives no quality map. A splatqa checkpoint does.")

    def opened(self, media: Any, reference: Any) -> tuple[Media, Media | None]:
        """What a call was given, as frames. A reference that is not needed is not opened."""
        if self.info.needs_reference and reference is None:
            raise GsiqaError(f"{self.info.name} needs a reference: add reference=...")
        path, other = map(_as_path, (media, reference))
        sharing = Sharing(framed_on=framing([Stimulus(path, other)] if path else []))
        opener = replace(self.opener, sharing=sharing)
        pixels = opener.open(path) if path else from_memory(media, opener.preparation)
        self.require_kind("video" if len(pixels) > 1 else "image", path or "this input")
        if not self.info.needs_reference:
            return pixels, None
        return pixels, opener.open(other) if other else from_memory(reference, opener.preparation)

    def require_kind(self, kind: Kind, what: object) -> None:
        if kind not in self.info.kinds:
            raise GsiqaError(f"{self.info.name} scores videos, not still images: {what}.")


def framing(stimuli: Sequence[Stimulus]) -> dict[Path, Path]:
    """A splat is seen through the cameras of its reference."""
    return {s.path: s.reference for s in stimuli if s.reference and is_splat(s.reference)}


def _as_path(media: Any) -> Path | None:
    return Path(media).expanduser().absolute() if isinstance(media, str | os.PathLike) else None
