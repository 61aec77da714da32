"""A stimulus's size and length, from its headers alone."""

from dataclasses import dataclass
from pathlib import Path

from gsiqa.media.frame_folder import FrameFolder
from gsiqa.media.image import opened_image
from gsiqa.media.sources import kind_of
from gsiqa.media.video_index import read_index


@dataclass(frozen=True)
class Extent:
    width: int
    height: int
    frames: int = 1

    def fits(self, other: Extent) -> bool:
        """Either may be stored on its side, with a tag that turns it."""
        same_sides = {self.width, self.height} == {other.width, other.height}
        return same_sides and self.frames == other.frames

    def __str__(self) -> str:
        return f"{self.width}×{self.height}{f', {self.frames} frames' * (self.frames > 1)}"


def extent_of(path: Path) -> Extent:
    if kind_of(path) == "video" and not path.is_dir():
        index = read_index(path)
        return Extent(*index.size, index.length)
    files = FrameFolder(path).files if path.is_dir() else [path]
    with opened_image(files[0]) as image:
        return Extent(*image.size, len(files))
