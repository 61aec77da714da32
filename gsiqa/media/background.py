"""The background that a render was made on, from what it shows where its reference is clear."""

import numpy as np
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Media, Pixels, evenly_spread

PROBED_FRAMES = 5
MOST_PIXELS = 65_536
"""Looked at in one frame."""
PLAIN_SHARE = 0.6
"""Of the clear pixels, which must show one colour. Floaters may cover the rest."""
NOISE, DRIFT, RUN = 40, 8, 32
"""The levels by which a pixel may stray from that colour, and the mean of a run of pixels."""


def unknown_background(reference: object) -> GsiqaError:
    return GsiqaError(
        f"The reference, {reference}, is transparent, and its render shows no plain background "
        "there. Name the colour with --background (background= in Python, data.background= in "
        "train.py and eval.py)."
    )


def shared_background(render: Media, reference: Media, otherwise: str, name: object) -> str | None:
    """The colour to put both on, from their decoded frames. None if neither seems to need one."""
    indices = evenly_spread(min(len(render), len(reference)), PROBED_FRAMES)
    needed = False
    for own, other in zip(render.frames(indices), reference.frames(indices), strict=True):
        needed |= other.shape[2] == 4
        if other.shape[2] == 4 and (colour := _shown(other, own, NOISE)):
            return colour
        if own.shape[2] == 4:
            # A photograph's wall behind a hole in the render is no background, so nothing but
            # the flat colour of a reference that was itself put on one will do.
            return (other.shape[2] == 3 and _shown(own, other, 1)) or otherwise
    if needed:
        raise unknown_background(name)
    return None


def _shown(transparent: Pixels, shown: Pixels, noise: int) -> str | None:
    """The one colour that `shown` has behind the clearest pixels of `transparent`, if any."""
    if shown.shape[:2] != transparent.shape[:2]:
        size = transparent.shape[1], transparent.shape[0]
        shown = np.asarray(Image.fromarray(shown).resize(size, Image.Resampling.NEAREST))
    alpha = transparent[..., 3].ravel()
    counts = np.bincount(alpha, minlength=256)[:255].cumsum()
    clear = np.flatnonzero(alpha <= np.searchsorted(counts, counts[-1] / 4))
    clear = clear[:: 1 + len(clear) // MOST_PIXELS]
    front, seen = (pixels.reshape(len(alpha), -1)[clear] for pixels in (transparent, shown))
    if seen.shape[1] == 4 and (seen[:, 3] == 255).mean() < 0.9:
        return None
    opacity = front[:, 3:] / 255
    behind = seen[:, :3] - opacity * front[:, :3]
    colour = _commonest(behind / (1 - opacity))
    error = behind - (1 - opacity) * colour
    runs = error[: len(error) // RUN * RUN].reshape(-1, RUN, 3).mean(1)
    plain = all(
        (np.abs(errors).max(1) <= limit).mean() >= PLAIN_SHARE
        for errors, limit in ((error, noise), (runs, DRIFT))
        if len(errors)
    )
    # A stray pixel, or an alpha of 254: no colour would change the picture by a level.
    matters = np.diff(counts, prepend=0) @ (255.0 - np.arange(255)) ** 2 > len(alpha)
    return "#" + bytes(colour).hex() if plain or (noise == NOISE and not matters) else None


def _commonest(colours: np.ndarray) -> np.ndarray:
    """The median. Haze and noise can only draw white and black inwards, so those count for more."""
    distances = np.abs(colours - np.median(colours, axis=0)).max(1)
    # Floaters of one colour would pull the median their way.
    colours = colours[distances <= max(NOISE, np.median(distances))]
    median = np.median(colours, axis=0)
    for end, reached in ((0, colours < 0.5), (255, colours > 254.5)):
        median[(np.abs(median - end) <= DRIFT) & (reached.mean(0) >= 0.1)] = end
    return median.clip(0, 255).round().astype(np.uint8)
