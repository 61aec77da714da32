"""Write SPZ, at a chosen precision."""

import gzip
import struct
from compression import zstd
from dataclasses import dataclass

import numpy as np

from gsiqa.splat.formats import spz
from gsiqa.splat.formats.quaternions import without_largest
from gsiqa.splat.gaussians import Gaussians


@dataclass(frozen=True)
class SpzBits:
    """The defaults are Niantic's. Fewer bits keep the layout, and pack smaller."""

    position: int = 12
    """After the binary point, of 24. Positions must lie within ±2 ** (23 − position)."""
    rotation: int = 10
    colour: int = 8
    first_band: int = 5
    higher_bands: int = 4


_BIT_RANGES = frozendict(
    position=(0, 23), rotation=(2, 10), colour=(1, 8), first_band=(1, 8), higher_bands=(1, 8)
)


def encode(gaussians: Gaussians, bits: SpzBits, version: int, effort: int = 12) -> bytes:
    """`effort` is zstd's level, up to 19. Raises ValueError with the cause."""
    if version not in (3, 4):
        raise ValueError(f"SPZ is written as version 3 or 4, and not {version}")
    for name, (least, most) in _BIT_RANGES.items():
        if getattr(bits, name) not in range(least, most + 1):
            raise ValueError(f"{name} takes {least} to {most} bits, and not {getattr(bits, name)}")
    harmonics = gaussians.harmonics
    band_bits = np.where(np.arange(1, harmonics.shape[1]) < 4, bits.first_band, bits.higher_bands)
    arrays = [
        _positions(gaussians.means, bits.position),
        _bytes(gaussians.opacities * 255),
        _bytes((harmonics[:, 0] * spz.COLOUR_SCALE + 0.5) * 255, bits.colour),
        _bytes((np.log(gaussians.scales.clip(min=1e-30)) + 10) * 16),
        _rotations(gaussians.rotations, bits.rotation),
        _bytes((harmonics[:, 1:] + 1) * 128, band_bits[:, None]),
    ]
    parts = [array.tobytes() for array in arrays if array.size]
    flags = spz.ANTIALIASED * (gaussians.antialiasing is not None)
    fields = (spz.MAGIC, version, len(gaussians), gaussians.degree, bits.position, flags)
    if version == 3:
        whole = b"".join([spz.HEADER.pack(*fields, 0), *parts])
        return gzip.compress(whole, max(1, effort // 2), mtime=0)
    packed = [zstd.compress(part, effort) for part in parts]
    table = [struct.pack("<QQ", len(a), len(b)) for a, b in zip(packed, parts, strict=True)]
    header = spz.HEADER.pack(*fields, len(parts)) + struct.pack("<I12x", 32)
    return b"".join([header, *table, *packed])


def _positions(means: np.ndarray, bits: int) -> np.ndarray:
    fixed = np.rint(means.astype(float) * 2**bits)
    if outside := np.count_nonzero(((fixed < -(2**23)) | (fixed >= 2**23)).any(axis=1)):
        raise ValueError(
            f"the positions of {outside:,} Gaussians would wrap round. They reach "
            f"{abs(means).max():,.0f}, and {bits} fractional bits hold ±{2 ** (23 - bits):,}. "
            "Take fewer bits, or move the model to the origin"
        )
    return fixed.astype("<i4").reshape(-1, 1).view("u1")[:, :3]


def _bytes(values: np.ndarray, bits: int | np.ndarray = 8) -> np.ndarray:
    step = np.exp2(8 - bits, dtype=np.float32)
    return (np.rint(values / step) * step).clip(0, 255).astype("u1")


def _rotations(rotations: np.ndarray, bits: int) -> np.ndarray:
    others, place = without_largest(np.roll(rotations, -1, axis=1))
    step = 2 ** (10 - bits)
    magnitudes = (np.rint(abs(others) * (511 * 2**0.5 / step)) * step).clip(max=511)
    fields = (magnitudes + 512 * ((others < 0) & (magnitudes > 0))).astype(np.uint32)
    words = (fields << spz.ROTATION_SHIFTS).sum(axis=1, dtype=np.uint32)
    return (words | place.astype(np.uint32) << 30).astype("<u4")
