"""Open a stimulus as media, by the settings of one run."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from gsiqa.io.colours import colour_of
from gsiqa.io.files import cache_root
from gsiqa.media.background import shared_background
from gsiqa.media.base import InMemory, Media, Pixels, Preparation
from gsiqa.media.cache import ArrayCache, fingerprint
from gsiqa.media.frame_folder import FrameFolder
from gsiqa.media.image import decode_image, opened_image
from gsiqa.media.lost_tags import Tags, matched_tags
from gsiqa.media.paired import Paired
from gsiqa.media.reading import Prepared, Reading
from gsiqa.media.side_by_side import reference_and_render
from gsiqa.media.sources import is_video_file, kind_of, may_be_transparent
from gsiqa.media.stimulus import Stimulus
from gsiqa.media.video import DecordVideo, PyAvVideo
from gsiqa.runtime.seeds import digest
from gsiqa.splat.paths import is_splat, splat_files
from gsiqa.splat.training_run import run_of
lazy from gsiqa.splat.views import SplatViews

type Reader = Literal["pyav", "decord"]

VERSION = 2
"""Part of every key. Raise it when a change gives other pixels for the same files."""


def array_cache(gigabytes: float) -> ArrayCache:
    return ArrayCache(cache_root() / "arrays", gigabytes * 1e9)


@dataclass(frozen=True)
class Opener:
    preparation: Preparation = field(default_factory=Preparation)
    cache: ArrayCache = field(default_factory=lambda: array_cache(0))
    reader: Reader = "pyav"
    threads: int = 1
    """For decoding one video. More only pay where no workers decode side by side."""
    background: str | None = None
    """The user's choice, which overrules what the files state or show."""
    views: int | None = None
    """How many views of a splat to draw."""
    decode: Callable[[Path], Pixels] = decode_image
    """A job with several scorers gives them one that remembers its last pictures."""

    def __post_init__(self) -> None:
        if self.background is not None:
            colour_of(self.background)

    @property
    def identity(self) -> str:
        """Changes with every setting that changes a pixel."""
        return digest(VERSION, self.preparation, self.background, self.views)

    def key(self, stimulus: Stimulus | Path) -> str:
        """Names the pixels that `open` and `pair` give for these files as they are now."""
        stimulus = _as_stimulus(stimulus)
        files = list(filter(None, (stimulus.path, stimulus.reference, stimulus.mask)))
        runs = [run_of(file) for file in files if is_splat(file)]
        parts = [part for file in files for part in splat_files(file)]
        return digest(self.identity, stimulus, *map(fingerprint, parts), *runs)

    def open(self, stimulus: Stimulus | Path) -> Media:
        """A render to be seen on its own."""
        return self.read(self.reading(stimulus))

    def pair(self, stimulus: Stimulus) -> Paired:
        """A render and its reference, ready to be compared."""
        opener = replace(self, decode=cache(self.decode))
        return Paired(*map(opener.read, opener.readings(stimulus)))

    def check(self, stimulus: Stimulus | Path) -> None:
        """Raise for what shows without decoding it all. A sound stimulus is looked at once."""
        stimulus = _as_stimulus(stimulus)
        mark = digest(self.key(stimulus), "checked")
        if self.cache.get(mark) is not None:
            return
        if stimulus.reference:
            self.check(stimulus.path)
            self.check(stimulus.reference)
            self.readings(stimulus)
        elif kind_of(stimulus.path) == "video":
            self.open(stimulus)
        else:
            with opened_image(stimulus.path) as image:
                image.verify()
        self.cache.put(mark, np.ones(1, np.uint8))

    def reading(self, stimulus: Stimulus | Path | InMemory) -> Reading:
        """A render's, to be seen on its own."""
        if isinstance(stimulus, InMemory):
            return Reading(stimulus, self.background or self.preparation.background)
        stimulus = _as_stimulus(stimulus)
        background, reference = self.background or stimulus.background, stimulus.reference
        if is_splat(stimulus.path):
            framed_on = reference if reference and is_splat(reference) else stimulus.path
            return Reading(stimulus.path, background, framed_on=framed_on)
        part = (stimulus.side_by_side, 1) if stimulus.side_by_side else None
        return Reading(stimulus.path, background or self.preparation.background, part=part)

    def readings(self, stimulus: Stimulus) -> tuple[Reading, Reading]:
        """The render's and the reference's."""
        assert stimulus.reference is not None
        reference = self.reading(Stimulus(stimulus.reference, background=stimulus.background))
        part = (stimulus.side_by_side, 0) if stimulus.side_by_side else None
        return self.matched(
            replace(self.reading(stimulus), mask=stimulus.mask),
            replace(reference, mask=stimulus.mask, part=part),
            stimulus.background,
        )

    def matched(
        self, render: Reading, reference: Reading, stated: str | None = None
    ) -> tuple[Reading, Reading]:
        """With the colour tags and the background that each can only learn from the other."""
        if render.framed_on or reference.framed_on:
            return render, reference
        sides, decoded = (render, reference), cache(self._decoded)
        tags: tuple[Tags, Tags] = None, None
        colour = self.background or stated
        if any(is_video_file(side.source) for side in sides):
            tags = matched_tags(*map(decoded, sides))
        if not colour and any(may_be_transparent(side.source) for side in sides):
            otherwise = self.preparation.background
            colour = shared_background(decoded(render), decoded(reference), otherwise, reference)
        return (
            replace(render, tags=tags[0], background=colour or render.background),
            replace(reference, tags=tags[1], background=colour),
        )

    def read(self, reading: Reading) -> Media:
        source = reading.source
        if not (self.cache.cap_bytes and isinstance(source, Path) and kind_of(source) == "image"):
            return self._prepared(reading)
        files = filter(None, (source, reading.mask))
        key = digest(VERSION, self.preparation.resize, repr(reading), *map(fingerprint, files))
        if (pixels := self.cache.get(key)) is None:
            self.cache.put(key, pixels := next(self._prepared(reading).frames([0])))
        return InMemory([pixels])

    def _prepared(self, reading: Reading) -> Prepared:
        mask = self.decode(reading.mask) if reading.mask else None
        return Prepared(self._decoded(reading), reading, self.preparation, mask)

    def _decoded(self, reading: Reading) -> Media:
        if isinstance(source := reading.source, InMemory):
            return source
        if is_splat(source):
            return SplatViews(source, reading.framed_on, reading.background, self.views)
        if source.is_dir():
            return FrameFolder(source, self.threads)
        if is_video_file(source):
            video = DecordVideo if self.reader == "decord" else PyAvVideo
            return video(source, self.threads, reading.tags)
        pixels = self.decode(source)
        if reading.part:
            pixels = reference_and_render(pixels, reading.part[0], source)[reading.part[1]]
        return InMemory([pixels])


def _as_stimulus(stimulus: Stimulus | Path) -> Stimulus:
    return stimulus if isinstance(stimulus, Stimulus) else Stimulus(stimulus)
