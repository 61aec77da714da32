"""The compressed PLY of SuperSplat and PlayCanvas: bit fields between each chunk's bounds."""

import numpy as np

from gsiqa.splat.formats.ply_container import columns, higher_harmonics, require
from gsiqa.splat.formats.quaternions import with_largest
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import constant_term

CHUNK = 256
_PACKED = ["packed_position", "packed_rotation", "packed_scale", "packed_color"]


def unpack(elements: dict[str, np.ndarray]) -> Gaussians:
    rows, chunks = elements["vertex"], elements["chunk"]
    require(rows.dtype, _PACKED)
    if len(chunks) != -(-len(rows) // CHUNK):
        raise ValueError(f"its {len(chunks):,} chunks do not fit its {len(rows):,} Gaussians")
    position, rotation, scale, colour = (rows[name].astype(np.uint32) for name in _PACKED)

    def spread(shares: np.ndarray, names: list[str]) -> np.ndarray:
        low, high = (
            columns(chunks, [f"{end}_{name}" for name in names])[np.arange(len(rows)) // CHUNK]
            for end in ("min", "max")
        )
        return low + shares * (high - low)

    rgba = _shares(colour, (8, 8, 8, 8))
    # The first files of this format had no bounds for colours.
    rgb = spread(rgba[:, :3], [*"rgb"]) if "min_r" in (chunks.dtype.names or ()) else rgba[:, :3]
    harmonics = [constant_term(rgb[:, None])]
    if "sh" in elements:
        if len(elements["sh"]) != len(rows):
            raise ValueError("it has harmonics for another number of Gaussians")
        stored = higher_harmonics(elements["sh"])
        harmonics.append(((stored + 0.5) / 256 - 0.5) * 8)
    return Gaussians(
        means=spread(_shares(position, (11, 10, 11)), [*"xyz"]),
        scales=np.exp(spread(_shares(scale, (11, 10, 11)), [f"scale_{axis}" for axis in "xyz"])),
        rotations=_quaternions(rotation),
        opacities=rgba[:, 3],
        harmonics=np.concatenate(harmonics, axis=1),
    )


def _shares(words: np.ndarray, widths: tuple[int, ...]) -> np.ndarray:
    """The lowest bit fields, highest first, each from 0 to 1."""
    fields = [
        (words >> sum(widths[index + 1 :]) & (2**width - 1)).astype(np.float32) / (2**width - 1)
        for index, width in enumerate(widths)
    ]
    return np.stack(fields, axis=1)


def _quaternions(words: np.ndarray) -> np.ndarray:
    """Two bits say which component is the largest. It follows from the other three."""
    smallest = (_shares(words, (10, 10, 10)) - 0.5) * 2**0.5
    return with_largest(smallest, words >> 30)
