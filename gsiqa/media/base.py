"""What samplers read from, and how pixels are prepared for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from jaxtyping import UInt8
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.io.colours import colour_of

type Kind = Literal["image", "video"]
type Frame = UInt8[np.ndarray, "height width 3"]
type Pixels = UInt8[np.ndarray, "height width channels"]
"""A frame as it is decoded: with a fourth channel, alpha, if something in it is transparent."""

MAX_PIXELS = 80_000_000
MAX_FRAMES = 500_000


class Media(Protocol):
    """A run of frames of one size. An image is a run of one."""

    def __len__(self) -> int: ...

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        """Exactly the frames at these indices, which must be strictly increasing."""


def evenly_spread(length: int, most: int | None) -> list[int]:
    """The middle frame of each of `most` equal stretches, or every frame."""
    if most is None or most >= length:
        return list(range(length))
    return ((np.arange(most) + 0.5) * length / most).astype(int).tolist()


def on_background(pixels: Pixels, colour: str) -> Frame:
    if pixels.shape[2] == 3:
        return pixels
    image = Image.fromarray(pixels)
    backdrop = Image.new("RGB", image.size, colour)
    backdrop.paste(image, mask=image)
    return np.asarray(backdrop)


@dataclass(frozen=True, eq=False)
class InMemory:
    pixels: Sequence[Frame]

    def __len__(self) -> int:
        return len(self.pixels)

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        return (self.pixels[index] for index in indices)


@dataclass(frozen=True)
class Preparation:
    """The steps between a file and a sampler. A checkpoint remembers them."""

    resize: int | tuple[int, int] | None = None
    """The shorter side, or the exact height and width."""
    background: str = "black"
    """What shows through transparent pixels, where neither the user nor the files say."""

    def __post_init__(self) -> None:
        if self.resize is not None and not all(0 < side <= 8192 for side in np.ravel(self.resize)):
            raise GsiqaError(f"data.resize={self.resize}: sides must be from 1 to 8192 pixels.")
        colour_of(self.background)

    def size_of(self, height: int, width: int) -> tuple[int, int]:
        if isinstance(self.resize, int):
            zoom = self.resize / min(height, width)
            return round(height * zoom), round(width * zoom)
        return self.resize or (height, width)

    def resized(self, frame: Frame) -> Frame:
        height, width = self.size_of(frame.shape[0], frame.shape[1])
        if (height, width) == frame.shape[:2]:
            return frame
        if height * width > MAX_PIXELS:
            raise ValueError(f"data.resize makes it {width}×{height}, which is too many pixels")
        return np.asarray(Image.fromarray(frame).resize((width, height), Image.Resampling.BICUBIC))
