"""A render and its reference as one run of frames with six channels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame, Media
from gsiqa.media.in_step import StepCheck, probed_frames, thumbnail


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
        """Which frames are asked for has no say in whether the two are found to be in step."""
        wanted, probed = set(indices), probed_frames(self.render)
        read, check, last = sorted(wanted | probed), StepCheck(self.render), None
        sides = self.render.frames(read), self.reference.frames(read)
        for index, own, other in zip(read, *sides, strict=True):
            require_same_size(own.shape[1::-1], other.shape[1::-1])
            if index in probed:
                check.add(index, thumbnail(own), thumbnail(other))
            if index in wanted:
                last = np.concatenate([own, other], axis=2)
                if index != indices[-1]:
                    yield last
        # Held back, since a caller that has its last frame asks for no more.
        if last is not None:
            yield last
