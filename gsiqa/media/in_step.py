"""Notice a video that runs a frame or two ahead of its reference, or behind it."""

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame, Media
from gsiqa.media.reading import Prepared

RUN = 7
"""Frames in a row that are compared: at the start, in the middle and at the end."""
SIDE = 96
"""Frames are shrunk to about this, where compression hardly shows and motion still does."""
LEAST_MOTION = 0.5
"""The mean squared change, in levels, below which two frames count as the same."""
_DISTANCES = frozendict({1: "one frame", 2: "two frames", 3: "three or more frames"})


def _probed_runs(render: Media) -> list[range]:
    length = len(render)
    # A splat and its reference are drawn through the same cameras.
    if length < 3 or (isinstance(render, Prepared) and render.reading.framed_on):
        return []
    starts = np.linspace(0, max(0, length - RUN), 3).astype(int).tolist()
    return [range(start, min(start + RUN, length)) for start in dict.fromkeys(starts)]


def probed_frames(render: Media) -> set[int]:
    return set().union(*_probed_runs(render))


def thumbnail(frame: Frame) -> np.ndarray:
    """Grey, with a mean of zero: a darker render of a fade must not be taken for a late one."""
    factor = max(1, min(frame.shape[:2]) // SIDE)
    values = np.asarray(Image.fromarray(frame).convert("L").reduce(factor), np.float32).ravel()
    return values - values.mean()


class StepCheck:
    """Takes the thumbnails of each probed frame, in order."""

    def __init__(self, render: Media) -> None:
        self._runs = _probed_runs(render)
        self._name = render.reading if isinstance(render, Prepared) else "the video"
        self._seen: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def add(self, index: int, render: np.ndarray, reference: np.ndarray) -> None:
        self._seen[index] = render, reference
        for run in (run for run in self._runs if run[-1] == index):
            renders, references = map(np.array, zip(*(self._seen[i] for i in run), strict=True))
            if shift := _shift(renders, references):
                raise GsiqaError(
                    f"The render and its reference are {_DISTANCES[abs(shift)]} out of step: "
                    f"frame {run[len(run) // 2]} of {self._name} is what the reference shows "
                    f"{'later' if shift > 0 else 'earlier'}. Trim them to the same frames."
                )


def _shift(renders: np.ndarray, references: np.ndarray) -> int:
    """How far on in the reference the render's frames are found, if that is beyond doubt."""
    errors = {}
    for shift in (sign * distance for distance in _DISTANCES for sign in (1, -1)):
        at = np.arange(max(0, -shift), len(renders) - max(0, shift))
        own, same, shifted = renders[at], references[at], references[at + shift]
        motion, error = _energy(shifted - same), _energy(own - shifted)
        moving = motion > LEAST_MOTION
        # Blur and compression draw a frame towards both its neighbours, but at most half-way.
        closer = _energy(own - same) - error > motion / 2
        # A frozen render matches some earlier frame too, but does not move as the reference does.
        steps, true_steps = np.diff(own, axis=0), np.diff(shifted, axis=0)
        follows = (steps * true_steps).sum() > np.square(true_steps).sum() / 2
        if moving.sum() >= 2 and closer[moving].all() and follows:
            errors[shift] = error.mean()
    return min(errors, key=errors.__getitem__, default=0)


def _energy(differences: np.ndarray) -> np.ndarray:
    return np.square(differences).mean(1)
