"""Open a path as media, by the settings of one run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from gsiqa.io.files import cache_root
from gsiqa.io.suffixes import SPLAT_SUFFIXES, VIDEO_SUFFIXES
from gsiqa.media.base import Frame, InMemory, Kind, Media, Preparation
from gsiqa.media.cache import ArrayCache, fingerprint
from gsiqa.media.frame_folder import FrameFolder
from gsiqa.media.halves import cut, file_and_side
from gsiqa.media.image import naming_faults, opened_image
from gsiqa.media.paired import Paired
from gsiqa.media.sharing import NOTHING_SHARED, Sharing
from gsiqa.media.stimulus import Stimulus
from gsiqa.media.video import DecordVideo, PyAvVideo
from gsiqa.runtime.seeds import digest
lazy from gsiqa.splat.views import SplatViews

type Reader = Literal["pyav", "decord"]


def kind_of(path: Path) -> Kind:
    """A splat counts as a video: it is seen from an orbit."""
    moves = path.suffix.lower() in (*VIDEO_SUFFIXES, *SPLAT_SUFFIXES)
    return "video" if moves or path.is_dir() else "image"


def is_splat(path: Path) -> bool:
    return path.suffix.lower() in SPLAT_SUFFIXES and not path.is_dir()


def array_cache(gigabytes: float) -> ArrayCache:
    return ArrayCache(cache_root() / "arrays", gigabytes * 1e9)


@dataclass(frozen=True)
class Opener:
    preparation: Preparation = field(default_factory=Preparation)
    cache: ArrayCache = field(default_factory=lambda: array_cache(0))
    reader: Reader = "pyav"
    threads: int = 1
    """For decoding one video. More only pay where no workers decode side by side."""
    sharing: Sharing = NOTHING_SHARED
    background: str | None = None
    """The user's choice, which overrules what the files state or show."""
    views: int | None = None
    """How many views of a splat to draw."""

    def key(self, path: Path | Stimulus) -> str:
        """Names the pixels that `open` and `pair` give for these files as they are now."""
        if isinstance(path, Stimulus):
            return digest(path, *map(self.key, filter(None, (path.path, path.reference))))
        file, side = file_and_side(path)
        framing = self.sharing.framed_on.get(path)
        extra = filter(None, (side, framing and fingerprint(framing)))
        return digest(fingerprint(file), self.preparation, self.reader, *extra)

    def pair(self, stimulus: Stimulus) -> Paired:
        assert stimulus.reference is not None
        return Paired(self.open(stimulus.path), self.open(stimulus.reference))

    def open(self, path: Path | Stimulus) -> Media:
        if isinstance(path, Stimulus):
            return self.open(path.path)
        if path.is_dir():
            return FrameFolder(path, self.preparation, self.threads)
        if is_splat(path):
            views = SplatViews(path, self.sharing.framed_on.get(path), self.preparation.background)
            return _Resized(views, self.preparation)
        if kind_of(path) == "video":
            video = DecordVideo if self.reader == "decord" else PyAvVideo
            return video(path, self.preparation, self.threads)
        key = self.key(path)
        pixels = self.cache.get(key)
        if pixels is None:
            file, side = file_and_side(path)
            whole = self.sharing.image(file, self.preparation.background)
            with naming_faults(file):
                pixels = self.preparation.resized(cut(whole, side, file))
            self.cache.put(key, pixels)
        return InMemory([pixels])

    def open_with(self, path: Path, reference: Path | None) -> Media:
        return Paired(self.open(path), self.open(reference)) if reference else self.open(path)

    def check(self, path: Path) -> None:
        """Raise for what can be seen to be wrong without decoding. A sound file is read once."""
        mark = digest(self.key(path), "checked")
        if self.cache.get(mark) is not None:
            return
        if kind_of(path) == "video":
            self.open(path)
        else:
            with opened_image(file_and_side(path)[0]) as image:
                image.verify()
        self.cache.put(mark, np.ones(1, np.uint8))


@dataclass(frozen=True)
class _Resized:
    media: Media
    preparation: Preparation

    def __len__(self) -> int:
        return len(self.media)

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        return map(self.preparation.resized, self.media.frames(indices))
