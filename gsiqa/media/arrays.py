"""Pictures that callers already hold in memory."""

from itertools import cycle
from typing import Any

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import InMemory
from gsiqa.media.image import as_bytes, pixels_of


def from_memory(picture: Any) -> InMemory:
    """A Pillow image, an array ([time,] height, width[, channels]) or a tensor (channels first)."""
    try:
        images = [picture.copy()] if isinstance(picture, Image.Image) else _images(picture)
        return InMemory([pixels_of(image) for image in images])
    except ValueError as error:
        raise GsiqaError(f"Cannot score this {type(picture).__name__}: {error}.") from None


def batch_pairs(renders: Any, references: Any) -> list[tuple[Any, Any]]:
    """Each item of a batch with its reference. One that is no batch serves them all."""
    if not _is_batch(renders):
        shape = f" of shape {tuple(renders.shape)}" if hasattr(renders, "shape") else ""
        raise GsiqaError(
            f"This {type(renders).__name__}{shape} is no batch. Give a list, a tensor "
            "(batch, channels, height, width) or an array (batch, height, width, channels)."
        )
    # Beside a batch of videos, four axes are one video.
    if not _is_batch(references) or getattr(references, "ndim", 5) < getattr(renders, "ndim", 0):
        references = [references]
    if len(references) not in (1, len(renders)):
        raise GsiqaError(f"The batch has {len(renders)} renders and {len(references)} references.")
    return list(zip(renders, cycle(references), strict=False))


def _is_batch(given: Any) -> bool:
    return isinstance(given, list | tuple) or getattr(given, "ndim", 0) > 3


def _images(picture: Any) -> list[Image.Image]:
    if isinstance(picture, np.ndarray):
        values, layout = picture, "[time,] height, width[, channels]"
    elif hasattr(picture, "detach"):
        tensor = picture.detach().cpu()
        values = (tensor.float() if tensor.is_floating_point() else tensor).numpy()
        values = np.moveaxis(values, -3, -1) if values.ndim > 2 else values
        layout = "[time,] channels, height, width"
    else:
        raise ValueError("give a path, a Pillow image, an array or a tensor")
    if values.ndim == 2:
        values = values[..., None]
    if values.ndim not in (3, 4) or values.shape[-1] not in (1, 3, 4) or not values.size:
        raise ValueError(f"its shape is {tuple(picture.shape)}, and not ({layout})")
    frames = as_bytes(values).reshape(-1, *values.shape[-3:])
    return [Image.fromarray(frame[..., 0] if frame.shape[-1] == 1 else frame) for frame in frames]
