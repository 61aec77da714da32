"""FAST-VQA's fragments, and DOVER's second, shrunken view."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import PositiveInt

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame
from gsiqa.models.samplers.base import Rng
from gsiqa.models.samplers.cuts import Cut, SharedFrame
from gsiqa.models.samplers.video import VideoSampler, segment_runs
from gsiqa.runtime.seeds import generator_for

PATCH = 32


@dataclass(frozen=True, kw_only=True)
class Fragments(VideoSampler):
    """A patch at native resolution from each cell of a grid, tiled in place."""

    grid: PositiveInt = 7
    frames: PositiveInt = 32
    runs: PositiveInt = 1
    """A clip is this many runs of frames, each from its own part of the video."""
    stride: PositiveInt = 2
    realign: PositiveInt = 32
    """The patches move to new places after this many frames."""
    eval_clips: PositiveInt = 4

    def __post_init__(self) -> None:
        if self.frames % self.runs:
            raise GsiqaError(f"sampler.frames={self.frames} is no multiple of sampler.runs.")

    def cuts(self, length: int, rng: Rng) -> dict[str, Cut]:
        clips = self.eval_clips if rng is None else 1
        runs = segment_runs(length, clips * self.runs, self.frames // self.runs, self.stride, rng)
        # The authors score at random places. A fixed stream keeps their spread and drops the luck.
        moves = -(-self.frames // self.realign)
        places = (rng or generator_for("fragments")).random((clips, moves, 2, self.grid, self.grid))

        def take(frame: SharedFrame, slot: tuple[int, ...]) -> Frame:
            return self._mosaic(frame, places[slot[0], slot[1] // self.realign])

        return {"fragments": Cut(runs.reshape(clips, self.frames), take)}

    def _mosaic(self, frame: SharedFrame, places: Float[np.ndarray, "2 grid grid"]) -> Frame:
        side = self.grid * PATCH
        small = min(frame.height, frame.width) < side
        pixels = frame.with_short_side(side, antialias=False) if small else frame.pixels
        cell_height, cell_width = pixels.shape[0] // self.grid, pixels.shape[1] // self.grid
        cells = np.arange(self.grid)
        top = cells[:, None] * cell_height + (places[0] * (cell_height - PATCH)).astype(int)
        left = cells * cell_width + (places[1] * (cell_width - PATCH)).astype(int)
        rows = sliding_window_view(pixels.reshape(len(pixels), -1), (PATCH, 3 * PATCH))
        return rows[top, 3 * left].swapaxes(1, 2).reshape(side, side, 3)


@dataclass(frozen=True, kw_only=True)
class FragmentsAndResized(Fragments):
    """Adds one frame from each part of the video, squashed whole into a square."""

    eval_clips: PositiveInt = 3
    resized_size: PositiveInt = 224
    resized_frames: PositiveInt = 32

    def cuts(self, length: int, rng: Rng) -> dict[str, Cut]:
        indices = segment_runs(length, self.resized_frames, 1, self.stride, rng).T

        def take(frame: SharedFrame, slot: tuple[int, ...]) -> Frame:
            # The published weights saw frames shrunk without antialiasing.
            return frame.resized(self.resized_size, self.resized_size, antialias=False)

        return super().cuts(length, rng) | {"resized": Cut(indices, take)}
