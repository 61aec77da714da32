"""Q-Align's method (Wu et al., 2024): a score from the probabilities of five rating words."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Media, evenly_spread

WORDS = ("bad", "poor", "fair", "good", "excellent")
LEAST_SHARE = 0.1
"""Of the probability, for the five words together. Below it the model means to say something else,
and their proportions are no rating. SmolVLM-256M gives them 0.2 to 0.4 on ordinary pictures."""
FRAMES = 8
"""Shown of a video, unless the user chooses a number."""


def question(media: Media) -> str:
    return f"How would you rate the quality of this {_noun(media)}?"


def start_of_answer(media: Media) -> str:
    return f"The quality of the {_noun(media)} is"


def pictures(media: Media, frames: int | None) -> list[Image.Image]:
    return list(map(Image.fromarray, media.frames(evenly_spread(len(media), frames or FRAMES))))


def expected_level(probabilities: Sequence[float], said: str, least: float = LEAST_SHARE) -> float:
    """From 1 to 5, by each word's probability among all tokens. `said` starts a refusal."""
    if not (share := sum(probabilities)) >= least:
        raise GsiqaError(
            f"{said}, and the five rating words hold only {share:.1%} of the probability."
        )
    return float(np.average(np.arange(1, len(WORDS) + 1), weights=probabilities))


def _noun(media: Media) -> str:
    return "video" if len(media) > 1 else "image"
