"""A new render replaces an earlier one in its folder, and never a picture of the user's."""

import hashlib
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.files import atomic_write
from gsiqa.io.suffixes import IMAGE_SUFFIXES
from gsiqa.media.base import Frame
from gsiqa.runtime.progress import say

MARK = "gsiqa render"
"""A PNG's text of this name holds a hash, by which we know our own picture, unchanged."""


def remove_earlier_render(folder: Path, coming: list[Path]) -> None:
    """Other pictures stay, unless they would be overwritten or taken for frames."""
    found = [p for p in sorted(folder.iterdir()) if p.suffix.lower() in IMAGE_SUFFIXES]
    ours = set(filter(_is_unchanged_render, found))
    stems = {path.stem.casefold() for path in coming}
    numbered = any(stem.isdecimal() for stem in stems)
    if others := [
        path.name
        for path in found
        if path not in ours
        and (path.stem.casefold() in stems or (numbered and path.stem.isdecimal()))
    ]:
        title = "Pictures that gsiqa render did not write as they are"
        raise GsiqaError(
            f"The new pictures would replace or mix with others in {folder}. Move those, or "
            f"choose another --out.\n{listing(title, others)}"
        )
    try:
        for path in ours:
            path.unlink()
    except OSError as error:
        raise GsiqaError(f"Cannot replace {error.filename}: {error.strerror}.") from error
    if left_over := ours.difference(coming):
        say(
            f"Removed from {folder} what an earlier render left over: {len(left_over)} of its PNGs."
        )


def write_marked(path: Path, frame: Frame) -> None:
    (text := PngInfo()).add_text(MARK, _mark(path, frame))
    with atomic_write(path, durable=False) as file:
        Image.fromarray(frame).save(file, "PNG", compress_level=1, pnginfo=text)


def _mark(path: Path, frame: Frame) -> str:
    """Of the name too, so that a picture which was renamed to keep it is the user's."""
    digest = hashlib.blake2b(path.name.encode(errors="replace"))
    digest.update(np.ascontiguousarray(frame).data)
    return digest.hexdigest()[:16]


def _is_unchanged_render(path: Path) -> bool:
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return MARK in image.info and image.info[MARK] == _mark(path, np.asarray(image))
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return False
