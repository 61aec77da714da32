"""Decode still images."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from gsiqa.errors import GsiqaError
from gsiqa.media.base import MAX_PIXELS, Frame, Preparation

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP")

# Our own, lower limit gives the message.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read_image(path: Path, preparation: Preparation) -> Frame:
    with opened_image(path) as image:
        return prepared(image, preparation)


@contextmanager
def opened_image(path: Path) -> Iterator[Image.Image]:
    """The file with its header read."""
    with naming_faults(path), Image.open(path, formats=_FORMATS) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"it has more than {MAX_PIXELS // 10**6} megapixels")
        yield image


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Any failure to decode the file becomes a message that names it."""
    try:
        yield
    except UnidentifiedImageError:
        cause = "it is not a PNG, JPEG, BMP, TIFF or WebP image"
        raise GsiqaError(
            f"Cannot read {path}: {cause if path.stat().st_size else 'it is empty'}."
        ) from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise GsiqaError(f"Cannot read {path}: {cause}.") from error


def prepared(image: Image.Image, preparation: Preparation) -> Frame:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(as_bytes(np.asarray(image)))
    if image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, preparation.background)
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return preparation.resized(np.asarray(image if image.mode == "RGB" else image.convert("RGB")))


def as_bytes(values: np.ndarray) -> np.ndarray:
    """Bytes, 16-bit values or floats from 0 to 1, as bytes."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind == "u" and values.dtype.itemsize == 2:
        # The high byte, as Pillow takes it from 16-bit colour. Its grey conversion would clip.
        return (values >> 8).astype(np.uint8)
    if values.dtype.kind != "f":
        raise ValueError(f"pixels of type {values.dtype} have no known range; use uint8 or floats")
    if not 0 <= values.min() <= values.max() <= 1:
        raise ValueError(
            f"float pixels must be from 0 to 1, and these are from {values.min():g} "
            f"to {values.max():g}"
        )
    return (values.astype(np.float32) * 255 + 0.5).astype(np.uint8)
