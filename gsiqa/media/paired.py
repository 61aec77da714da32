"""A render and its reference as one run of frames with six channels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame, Media


def require_same_length(render: Media, reference: Media) -> None:
    if len(render) != len(reference):
        counts = f"{len(render)} and {len(reference)} frames"
        raise GsiqaError(f"The render and its reference have {counts}.")


def require_same_size(render: Sequence[int], reference: Sequence[int]) -> None:
    """Each a width and a height."""
    if render != reference:
        sizes = " and ".join(f"{width}×{height}" for width, height in (render, reference))
        raise GsiqaError(f"The render and its reference are {sizes}.")


@dataclass(frozen=True)
class Paired:
    render: Media
    reference: Media

    def __post_init__(self) -> None:
        require_same_length(self.render, self.reference)

    def __len__(self) -> int:
        return len(self.render)

    def frames(self, indices: Sequence[int]) -> Iterator[Frame]:
        for own, other in zip(
            self.render.frames(indices), self.reference.frames(indices), strict=True
        ):
            require_same_size(own.shape[1::-1], other.shape[1::-1])
            yield np.concatenate([own, other], axis=2)
