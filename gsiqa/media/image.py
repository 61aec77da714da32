"""Decode still images."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import UNDECODED_SUFFIXES
from gsiqa.media.base import MAX_PIXELS, Frame, Pixels, Preparation, on_background

_NOT_DECODED_BY_PILLOW = ("EPS", "WMF", "BUFR", "GRIB", "HDF5", "MPEG")
"""It only recognises these, or hands them to another program."""
_WHOLE_IN_THE_FIRST_FRAME = ("MPO", "PSD")
"""A phone's JPEG also holds previews, and Photoshop's file its layers."""


def read_image(path: Path, preparation: Preparation) -> Frame:
    """A picture on its own. `Opener.pair` reads one that is to be compared with another."""
    pixels = decode_image(path)
    with naming_faults(path):
        return preparation.resized(on_background(pixels, preparation.background))


def decode_image(path: Path) -> Pixels:
    with opened_image(path) as image:
        return pixels_of(image)


@contextmanager
def opened_image(path: Path) -> Iterator[Image.Image]:
    """The file with its header read."""
    with naming_faults(path), Image.open(path, formats=_formats()) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"it has more than {MAX_PIXELS // 10**6} megapixels")
        if getattr(image, "is_animated", False) and image.format not in _WHOLE_IN_THE_FIRST_FRAME:
            raise ValueError("it holds several pictures; save one, or a video or folder of them")
        yield image


@cache
def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _NOT_DECODED_BY_PILLOW]


@contextmanager
def naming_faults(path: object) -> Iterator[None]:
    """Any failure to decode the file becomes a message that names it."""
    try:
        yield
    except UnidentifiedImageError:
        raise GsiqaError(f"Cannot read {path}: {_why_unknown(Path(str(path)))}.") from None
    except GsiqaError:
        raise
    # Pillow's forty decoders raise whatever a damaged file happens to cause.
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".") or "it is damaged"
        raise GsiqaError(f"Cannot read {path}: {cause}.") from error


def _why_unknown(path: Path) -> str:
    if not path.stat().st_size:
        return "it is empty"
    if path.suffix.lower() in UNDECODED_SUFFIXES:
        return f"{path.suffix[1:].upper()} is not read; convert it to PNG, or a video to MKV"
    if path.suffix.lower() in (".tif", ".tiff"):
        return "it is damaged, or its colours are not unsigned 8- or 16-bit values"
    return "it is not a PNG, JPEG or any other picture that Pillow reads"


def pixels_of(image: Image.Image) -> Pixels:
    """Upright, and with an alpha channel only if something is transparent."""
    if image.format == "TIFF":
        _require_known_range(image)
    deep = image.mode.startswith(("I", "F"))
    # Pillow scales a PGM of any depth to 16 bits, and holds those in 32.
    dtype = np.uint16 if image.format == "PPM" and image.mode == "I" else None
    ImageOps.exif_transpose(image, in_place=True)
    if deep:
        values = np.asarray(image, dtype)
        grey = as_bytes(values)
        alpha = np.where(values == image.info.get("transparency"), 0, 255).astype(np.uint8)
        image = Image.fromarray(np.dstack([grey, alpha]))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if image.getchannel("A").getextrema() != (255, 255):
            return np.asarray(image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _require_known_range(tiff: Image.Image) -> None:
    """Pillow opens these too, and leaves their values as they are stored."""
    tags = tiff.getexif()
    bits, kind = (np.max(tags.get(tag, 1)) for tag in (Tag.BitsPerSample, Tag.SampleFormat))
    if kind == 2 or (kind == 1 and bits > 8 and bits != 16):
        sign = "signed " * int(kind == 2)
        raise ValueError(f"its {sign}{bits}-bit values have no known black and white")
    if bits > 8 and tags.get(Tag.PhotometricInterpretation) == 0:
        raise ValueError(f"its {bits}-bit values count from white to black")
    if bits > 8 and tags.get(Tag.PlanarConfiguration) == 2 and len(tiff.getbands()) > 1:
        raise ValueError(f"its {bits}-bit colours are stored plane by plane")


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
