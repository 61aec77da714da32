"""Open a path as media, by the settings of one run."""

from dataclasses import dataclass, field
from pathlib import Path

from gsiqa.files import cache_root
from gsiqa.media.base import InMemory, Kind, Media, Preparation
from gsiqa.media.cache import ArrayCache, fingerprint
from gsiqa.media.image import opened_image, read_image
from gsiqa.seeds import digest

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".y4m")


def kind_of(path: Path) -> Kind:
    return "video" if path.suffix.lower() in VIDEO_SUFFIXES or path.is_dir() else "image"


def array_cache(gigabytes: float) -> ArrayCache:
    return ArrayCache(cache_root() / "arrays", gigabytes * 1e9)


@dataclass(frozen=True)
class Opener:
    preparation: Preparation = field(default_factory=Preparation)
    cache: ArrayCache = field(default_factory=lambda: array_cache(0))

    def key(self, path: Path) -> str:
        """Names the pixels that `open` gives for this file as it is now."""
        return digest(fingerprint(path), self.preparation)

    def open(self, path: Path) -> Media:
        key = self.key(path)
        pixels = self.cache.get(key)
        if pixels is None:
            pixels = read_image(path, self.preparation)
            self.cache.put(key, pixels)
        return InMemory([pixels])

    def check(self, path: Path) -> None:
        """Raise for what can be seen to be wrong without decoding."""
        with opened_image(path) as image:
            image.verify()
