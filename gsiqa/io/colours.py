"""Colours as users name them."""

from PIL import ImageColor

from gsiqa.errors import GsiqaError

type Colour = tuple[float, float, float]
"""Red, green and blue, from 0 to 1."""


def colour_of(name: str) -> Colour:
    try:
        red, green, blue = ImageColor.getrgb(name)[:3]
    except ValueError:
        raise GsiqaError(
            f"The background {name!r} is not a colour such as white or '#808080'."
        ) from None
    return red / 255, green / 255, blue / 255
