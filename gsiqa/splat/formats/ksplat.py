"""The `.ksplat` of Mark Kellogg's GaussianSplats3D: sections of rows, at three precisions."""

import struct
from pathlib import Path

import numpy as np

from gsiqa.splat.gaussians import COEFFICIENTS, Gaussians, check_count
from gsiqa.splat.harmonics import constant_term

HEADER_BYTES, SECTION_HEADER_BYTES = 4096, 1024
_TYPES = (("<f4", "<f4", "<f4"), ("<u2", "<f2", "<f2"), ("<u2", "<f2", "u1"))
"""Of positions, shapes and harmonics, at each level of compression."""


def read(path: Path) -> Gaussians:
    content = path.read_bytes()
    major, minor, sections, count, level, low, high = struct.unpack_from("<BB2xI8xIH14xff", content)
    if major != 0 or minor < 1 or level >= len(_TYPES):
        raise ValueError(
            f"it claims version {major}.{minor} and compression level {level}, and versions 0.x "
            "with levels 0 to 2 are read"
        )
    check_count(count)
    at, parts = HEADER_BYTES + sections * SECTION_HEADER_BYTES, []
    _check_end(at, content)
    for header in range(HEADER_BYTES, at, SECTION_HEADER_BYTES):
        part, at = _section(content, header, at, level, (low or -1.5, high or 1.5))
        parts.append(part)
    if (held := sum(map(len, parts))) != count:
        raise ValueError(f"its sections hold {held:,} Gaussians, and its header claims {count:,}")
    return Gaussians.join(parts)


def _section(
    content: bytes, header: int, at: int, level: int, bounds: tuple[float, float]
) -> tuple[Gaussians, int]:
    """Its Gaussians, and where its data ends."""
    count, room, bucket_size, buckets, block, bucket_bytes, steps, full, partial, degree = (
        struct.unpack_from("<4IfH2xI4x2IH", content, header)
    )
    if degree > 3 or count > room:
        raise ValueError(f"a section claims degree {degree}, and {count:,} of {room:,} Gaussians")
    position, shape, harmonic = _TYPES[level]
    fields = [("mean", position, 3), ("scale", shape, 3), ("rotation", shape, 4), ("rgba", "u1", 4)]
    row = np.dtype([*fields, ("higher", harmonic, (3 * COEFFICIENTS[degree] - 3,))])
    start = at + 4 * partial + bucket_bytes * buckets
    _check_end(end := start + room * row.itemsize, content)
    rows = np.frombuffer(content, row, count, start)
    means = rows["mean"]
    if level:
        # Positions count from the centres of buckets, of which the full ones come first.
        centres = np.frombuffer(content, "<f4", 3 * buckets, at + 4 * partial).reshape(-1, 3)
        ends = full * bucket_size + np.frombuffer(content, "<u4", partial, at).cumsum(dtype=int)
        places = np.arange(count)
        later = full + np.searchsorted(ends, places, side="right")
        bucket = np.where(places < full * bucket_size, places // max(bucket_size, 1), later)
        means = (means / np.float32(steps or 32767) - 1) * (block / 2) + centres[bucket]
    higher: np.ndarray = rows["higher"].astype(np.float32)
    if level == 2:
        higher = bounds[0] + higher / 255 * (bounds[1] - bounds[0])
    rgba = rows["rgba"] / np.float32(255)
    # Band by band, and within a band channel by channel.
    bands = [
        higher[:, 3 * d * d - 3 : 3 * (d + 1) ** 2 - 3].reshape(count, 3, 2 * d + 1).mT
        for d in range(1, degree + 1)
    ]
    harmonics = np.concatenate([constant_term(rgba[:, None, :3]), *bands], axis=1)
    return Gaussians(means, abs(rows["scale"]), rows["rotation"], rgba[:, 3], harmonics), end


def _check_end(end: int, content: bytes) -> None:
    if end > len(content):
        raise ValueError(f"it is cut short: it holds {len(content):,} of at least {end:,} bytes")
