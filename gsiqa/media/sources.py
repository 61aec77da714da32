"""What kind of source a path is."""

from pathlib import Path

from gsiqa.io.suffixes import VIDEO_SUFFIXES
from gsiqa.media.background import PROBED_FRAMES
from gsiqa.media.base import InMemory, Kind, evenly_spread
from gsiqa.media.frame_folder import FrameFolder
from gsiqa.media.image import opened_image
from gsiqa.media.video_index import read_index
from gsiqa.splat.paths import is_splat


def kind_of(path: Path) -> Kind:
    """A splat counts as a video: it is seen from an orbit."""
    return "video" if is_video_file(path) or path.is_dir() or is_splat(path) else "image"


def is_video_file(source: Path | InMemory) -> bool:
    return (
        isinstance(source, Path) and source.suffix.lower() in VIDEO_SUFFIXES and not source.is_dir()
    )


def may_be_transparent(source: Path | InMemory) -> bool:
    """From headers alone."""
    if isinstance(source, InMemory):
        return any(pixels.shape[2] == 4 for pixels in source.pixels)
    if is_video_file(source):
        return read_index(source).has_alpha
    files = FrameFolder(source).files if source.is_dir() else [source]
    for index in evenly_spread(len(files), PROBED_FRAMES):
        with opened_image(files[index]) as image:
            if image.has_transparency_data:
                return True
    return False
