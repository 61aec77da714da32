"""Pictures that callers already hold in memory."""

from typing import Any

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import InMemory, Preparation
from gsiqa.media.image import as_bytes, prepared


def from_memory(picture: Any, preparation: Preparation) -> InMemory:
    """A Pillow image, an array ([time,] height, width[, channels]) or a tensor (channels first)."""
    try:
        images = [picture.copy()] if isinstance(picture, Image.Image) else _images(picture)
        return InMemory([prepared(image, preparation) for image in images])
    except ValueError as error:
        raise GsiqaError(f"Cannot score this {type(picture).__name__}: {error}.") from None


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
