"""Pictures that hold a reference on the left and its render on the right."""

from pathlib import Path
from typing import Literal

import numpy as np

from gsiqa.errors import GsiqaError

type SideBySide = Literal["halves", "lichtfeld"]
"""Edge to edge, or as LichtFeld Studio sets them: a white gap apart, perhaps under captions."""

GAP = 4


def reference_and_render(
    pixels: np.ndarray, layout: SideBySide, file: Path
) -> tuple[np.ndarray, np.ndarray]:
    """Of bytes with any number of channels. Both are views of `pixels`."""
    gap = GAP if layout == "lichtfeld" else 0
    width, odd = divmod(pixels.shape[1] - gap, 2)
    if odd or width < 1:
        raise GsiqaError(f"{file} is not two pictures side by side: its width does not halve.")
    if gap:
        white = (pixels[:, width : width + gap, :3] == 255).all(axis=(1, 2))
        captions = int(white.argmax())
        # The height that the tool gives its captions. With more tiles, this or the gap is off.
        expected = min(max((len(pixels) - captions) // 20, 20), 128)
        if captions not in (0, expected) or not white[captions:].all():
            raise GsiqaError(f"{file} is not just a photograph and a render with a gap between.")
        pixels = pixels[captions:]
    return pixels[:, :width], pixels[:, width + gap :]
