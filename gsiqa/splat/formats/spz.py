"""Niantic's SPZ: versions 2 and 3 are one gzip stream, and 4 has a zstd stream to an attribute.

The file does not say which axes it uses, and none are changed here.
"""

import gzip
import io
import struct
from compression import zstd
from pathlib import Path

import numpy as np

from gsiqa.splat.formats.limits import check_unpacked
from gsiqa.splat.formats.quaternions import with_largest
from gsiqa.splat.gaussians import COEFFICIENTS, DILATION, Gaussians, check_count

MAGIC = b"NGSP"
HEADER = struct.Struct("<4sIIBBBB")
"""Magic, version, count, degree, fractional bits, flags, and from version 4 on, streams."""
ANTIALIASED, HAS_EXTENSIONS = 1, 2
COLOUR_SCALE = 0.15
ROTATION_SHIFTS = np.array([20, 10, 0], np.uint32)
MAX_EXTENSION_BYTES = 1 << 24


def read(path: Path) -> Gaussians:
    return decode(path.read_bytes())


def decode(content: bytes) -> Gaussians:
    is_gzip = content.startswith(b"\x1f\x8b")
    stream = gzip.GzipFile(fileobj=io.BytesIO(content)) if is_gzip else io.BytesIO(content)
    start = stream.read(HEADER.size)
    if not start or not start.startswith(MAGIC[: len(start)]):
        raise ValueError("it is not an SPZ file" if content else "it is empty")
    _, version, count, degree, fraction_bits, flags, streams = HEADER.unpack(start)
    if version not in (2, 3, 4):
        raise ValueError(f"it is SPZ version {version}, and versions 2 to 4 are read")
    if degree >= len(COEFFICIENTS) or fraction_bits > 30:
        raise ValueError(f"its header claims degree {degree} and {fraction_bits} fractional bits")
    check_count(count)
    widths = [9, 1, 3, 3, 3 if version == 2 else 4, 3 * (COEFFICIENTS[degree] - 1)]
    sizes = [count * width for width in widths]
    check_unpacked(sum(sizes), len(content))
    if version == 4:
        parts = _zstd_streams(content, streams, sizes)
    else:
        parts = [stream.read(size) for size in sizes]
        # Reading to the end also checks gzip's checksum.
        room = MAX_EXTENSION_BYTES if flags & HAS_EXTENSIONS else 0
        if len(stream.read(room + 1)) > room:
            raise ValueError("it unpacks to more than its header claims")
    if list(map(len, parts)) != sizes:
        raise ValueError(
            f"it is cut short: it does not hold the {count:,} Gaussians that it claims"
        )
    positions, opacities, colours, scales, rotations, higher = (
        np.frombuffer(part, "u1").reshape(count, width)
        for part, width in zip(parts, widths, strict=True)
    )
    # As the three high bytes of an integer, which keeps their sign.
    fixed = np.pad(positions.reshape(-1, 3), ((0, 0), (1, 0))).view("<i4") >> 8
    harmonics = np.empty((count, COEFFICIENTS[degree], 3), np.float32)
    harmonics[:, 0] = (colours / np.float32(255) - 0.5) / COLOUR_SCALE
    np.divide(higher.reshape(count, -1, 3), np.float32(128), out=harmonics[:, 1:])
    harmonics[:, 1:] -= 1
    return Gaussians(
        means=fixed.reshape(count, 3).astype(np.float32) / 2**fraction_bits,
        scales=np.exp(scales / np.float32(16) - 10),
        rotations=np.roll(_quaternions(rotations), 1, axis=1),
        opacities=opacities[:, 0] / np.float32(255),
        harmonics=harmonics,
        antialiasing=DILATION if flags & ANTIALIASED else None,
    )


def _zstd_streams(content: bytes, streams: int, sizes: list[int]) -> list[bytes]:
    (table,) = struct.unpack_from("<I", content, HEADER.size)
    entries = [struct.unpack_from("<QQ", content, table + 16 * i) for i in range(streams)]
    if [unpacked for _, unpacked in entries] != list(filter(None, sizes)):
        raise ValueError("its streams are not of the sizes that its header claims")
    at, parts = table + 16 * streams, []
    if at + sum(packed for packed, _ in entries) > len(content):
        raise ValueError("it is cut short: its streams end after it does")
    for packed, unpacked in entries:
        with zstd.open(io.BytesIO(content[at : at + packed])) as stream:
            parts.append(stream.read(unpacked))
            if stream.read(1):
                raise ValueError("it unpacks to more than its header claims")
        at += packed
    return parts + [b""] * (len(sizes) - streams)


def _quaternions(packed: np.ndarray) -> np.ndarray:
    """As x, y, z, w. Version 2 leaves out w, and later ones the largest."""
    if packed.shape[1] == 3:
        return with_largest(packed / np.float32(127.5) - 1, np.full(len(packed), 3))
    words = packed.view("<u4")
    fields = words >> ROTATION_SHIFTS
    magnitudes = (fields & 511).astype(np.float32) * (0.5**0.5 / 511)
    return with_largest(np.where(fields & 512, -magnitudes, magnitudes), words[:, 0] >> 30)
