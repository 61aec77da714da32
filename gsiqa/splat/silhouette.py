"""Pictures cut to what the reference shows, so that empty background improves no score.

The cut depends on the reference alone. What a model changes outside it is mirrored into it.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import UInt8
from scipy.ndimage import maximum_filter, minimum_filter

type Picture = UInt8[np.ndarray, "height width 3"]
type Alpha = UInt8[np.ndarray, "height width"]

MARGIN = 8
SMALLEST_SIDE = 176
"""MS-SSIM needs nearly as much."""
TRIMMED = 0.001
"""The share of the silhouette that may lie beyond each edge, so that specks widen nothing."""
EDGE = 5
"""The window within which a silhouette's edge may move before that is a floater or a hole."""
CONTRAST = 0.25
"""What a floater or a hole differs by at least, even if it has the background's colour."""


@dataclass(frozen=True)
class ViewPair:
    name: str
    picture: Picture
    reference: Picture
    coverage: float
    """The share of the pixels that are the reference's, and not background."""


class Silhouette:
    """One view of the reference. `border` pixels on every side serve only to catch floaters."""

    def __init__(self, name: str, picture: Picture, alpha: Alpha, border: int = 0) -> None:
        self.name, self._whole = name, picture
        self._most, self._least = maximum_filter(alpha, EDGE), minimum_filter(alpha, EDGE)
        framed = alpha[border : len(alpha) - border, border : alpha.shape[1] - border]
        shortest = min(SMALLEST_SIDE, *framed.shape)
        self._cut = tuple(_stretch(framed.sum(axis), shortest, border) for axis in (1, 0))
        self.picture = np.ascontiguousarray(picture[self._cut])
        self.coverage = (
            float(np.mean(self._most[self._cut] > framed.max() // 10)) * framed.any().item()
        )

    def pair(self, picture: Picture, alpha: Alpha) -> ViewPair:
        """With another model's drawing through the same camera."""
        picture = self._with_contrast(picture, alpha)
        inside = picture[self._cut].copy()
        picture[self._cut] = self._whole[self._cut]
        rows, columns, channels = outside = np.unravel_index(
            np.flatnonzero(picture != self._whole), picture.shape
        )
        if len(rows):
            errors = np.zeros(inside.shape, np.float32)
            places = (_mirrored(rows, self._cut[0]), _mirrored(columns, self._cut[1]), channels)
            np.add.at(
                errors, places, np.square(picture[outside] - np.float32(self._whole[outside]))
            )
            # Squared errors add up, and the direction is the one with room for them.
            errors = np.sqrt(errors + np.square(inside - np.float32(self.picture))) * (errors > 0)
            moved = self.picture + np.where(self.picture < 128, errors, -errors)
            inside = np.where(errors > 0, moved.round().clip(0, 255), inside).astype(np.uint8)
        return ViewPair(self.name, inside, self.picture, self.coverage)

    def _with_contrast(self, picture: Picture, alpha: Alpha) -> Picture:
        gained, lost = alpha - np.minimum(alpha, self._most), self._least // 2 > alpha
        places = np.nonzero((gained > 8) | lost)
        least = CONTRAST * np.where(lost[places], self._least[places], gained[places])[:, None]
        ours, theirs = picture[places], np.float32(self._whole[places])
        unseen = abs(ours - theirs).max(axis=1, keepdims=True, initial=0) < least
        picture = picture.copy()
        picture[places] = np.where(unseen, theirs + np.where(theirs < 128, least, -least), ours)
        return picture


def _stretch(sums: np.ndarray, shortest: int, border: int) -> slice:
    """The rows or columns that hold the silhouette."""
    totals = np.cumsum(sums)
    first, last = np.searchsorted(totals, np.array([TRIMMED, 1 - TRIMMED]) * totals[-1]).tolist()
    length = min(max(last + 1 - first + 2 * MARGIN, shortest), len(sums))
    start = border + min(max((first + last + 1 - length) // 2, 0), len(sums) - length)
    return slice(start, start + length)


def _mirrored(places: np.ndarray, cut: slice) -> np.ndarray:
    length = cut.stop - cut.start
    places = (places - cut.start) % (2 * length)
    return np.minimum(places, 2 * length - 1 - places)
