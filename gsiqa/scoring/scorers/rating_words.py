"""Q-Align's method (Wu et al., 2024): a score from the probabilities of five rating words."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from gsiqa.media.base import Media, evenly_spread

WORDS = ("bad", "poor", "fair", "good", "excellent")
FRAMES = 8
"""Shown of a video, unless the user chooses a number."""


def question(media: Media) -> str:
    return f"How would you rate the quality of this {_noun(media)}?"


def start_of_answer(media: Media) -> str:
    return f"The quality of the {_noun(media)} is"


def pictures(media: Media, frames: int | None) -> list[Image.Image]:
    return list(map(Image.fromarray, media.frames(evenly_spread(len(media), frames or FRAMES))))


def expected_level(weights: Sequence[float]) -> float:
    """From 1 to 5. `weights` are in proportion to the words' probabilities."""
    return float(np.average(np.arange(1, len(WORDS) + 1), weights=weights))


def _noun(media: Media) -> str:
    return "video" if len(media) > 1 else "image"
