"""The scorer interface."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gsiqa.card import Seen
from gsiqa.errors import GsiqaError
from gsiqa.manifest import Stimulus
from gsiqa.media.arrays import from_memory
from gsiqa.media.base import Kind, Media
from gsiqa.media.opener import Opener, is_splat, kind_of
from gsiqa.media.sharing import NOTHING_SHARED, Sharing

Scores = dict[str, float]
"""`score`, and any parts of it."""
Outcome = Scores | GsiqaError


@dataclass(frozen=True)
class ScorerInfo:
    name: str
    kinds: tuple[Kind, ...] = ("image", "video")
    needs_reference: bool = False
    higher_is_better: bool = True


class Scorer(ABC):
    """Metrics, checkpoints, language models and fusions. None of them ever sees a label."""

    info: ScorerInfo
    opener: Opener
    identity: str
    """Changes with whatever changes a score, so that a resumed job never mixes two scorers."""
    seen: Seen | None = None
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
        if self.info.needs_reference and reference is None:
            raise GsiqaError(f"{self.info.name} needs a reference: add reference=...")
        framing = {path: other} if path and other and is_splat(other) else {}
        if path and (other or reference is None):
            self.require_kind(kind_of(path), path)
            return next(self.score([Stimulus(path, other)], Sharing(framed_on=framing)))
        pixels = self._opened(media)
        self.require_kind("video" if len(pixels) > 1 else "image", path or "this input")
        return self.of_media(pixels, self._opened(reference) if self.info.needs_reference else None)

    def require_kind(self, kind: Kind, what: object) -> None:
        if kind not in self.info.kinds:
            raise GsiqaError(f"{self.info.name} scores videos, not still images: {what}.")

    def _opened(self, media: Any) -> Media:
        path = _as_path(media)
        return self.opener.open(path) if path else from_memory(media, self.opener.preparation)


def _as_path(media: Any) -> Path | None:
    return Path(media).expanduser().absolute() if isinstance(media, str | os.PathLike) else None
