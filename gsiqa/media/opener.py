"""Open a path as media, by the settings of one run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from gsiqa.files import cache_root
from gsiqa.media.base import InMemory, Kind, Media, Preparation
from gsiqa.media.cache import ArrayCache, fingerprint
from gsiqa.media.frame_folder import FrameFolder
from gsiqa.media.image import opened_image, read_image
from gsiqa.media.video import DecordVideo, PyAvVideo
from gsiqa.seeds import digest

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".y4m")

Reader = Literal["pyav", "decord"]


def kind_of(path: Path) -> Kind:
    return "video" if path.suffix.lower() in VIDEO_SUFFIXES or path.is_dir() else "image"


def array_cache(gigabytes: float) -> ArrayCache:
    return ArrayCache(cache_root() / "arrays", gigabytes * 1e9)


@dataclass(frozen=True)
class Opener:
    preparation: Preparation = field(default_factory=Preparation)
    cache: ArrayCache = field(default_factory=lambda: array_cache(0))
    reader: Reader = "pyav"
    threads: int = 1
    """For decoding one video. More only pay where no workers decode side by side."""

    def key(self, path: Path) -> str:
        """Names the pixels that `open` gives for this file as it is now."""
        return digest(fingerprint(path), self.preparation, self.reader)

    def open(self, path: Path) -> Media:
        if path.is_dir():
            return FrameFolder(path, self.preparation, self.threads)
        if kind_of(path) == "video":
            video = DecordVideo if self.reader == "decord" else PyAvVideo
            return video(path, self.preparation, self.threads)
        key = self.key(path)
        pixels = self.cache.get(key)
        if pixels is None:
            pixels = read_image(path, self.preparation)
            self.cache.put(key, pixels)
        return InMemory([pixels])

    def check(self, path: Path) -> None:
        """Raise for what can be seen to be wrong without decoding. A sound file is read once."""
        mark = digest(self.key(path), "checked")
        if self.cache.get(mark) is not None:
            return
        if kind_of(path) == "video":
            self.open(path)
        else:
            with opened_image(path) as image:
                image.verify()
        self.cache.put(mark, np.ones(1, np.uint8))
