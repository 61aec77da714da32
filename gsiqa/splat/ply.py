"""The PLY container. A header is checked against the file's size before any data is read."""

import os
from typing import BinaryIO

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from gsiqa.runtime.progress import say

MAX_HEADER_BYTES = 1 << 16
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{"int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4"},
    **{"float": "f4", "double": "f8", "float16": "f2", "float32": "f4", "float64": "f8"},
}

type Layout = dict[str, tuple[int, np.dtype]]
"""Each element's number of rows and their type, in the file's order."""


def read_layout(file: BinaryIO) -> Layout:
    """Leaves the file at its first row. Raises ValueError with the cause."""
    order, counts = "", {}
    properties: dict[str, list[tuple[str, str]]] = {}
    for number, words in enumerate(_header_lines(file), 2):
        match words:
            case [] | ["comment" | "obj_info", *_]:
                pass
            case ["format", "ascii", _]:
                raise ValueError("it is a text PLY, and splats are read from binary ones")
            case ["format", kind, _] if kind in _BYTE_ORDERS:
                order = _BYTE_ORDERS[kind]
            case ["element", name, count] if count.isdecimal() and name not in counts:
                counts[name], properties[name] = int(count), []
            case ["property", kind, name] if kind in _TYPES and counts and order:
                properties[next(reversed(counts))].append((name, order + _TYPES[kind]))
            case ["property", "list", *_] if counts:
                # Some editors add an empty list of faces.
                if counts[next(reversed(counts))]:
                    raise ValueError("it holds a mesh, and no Gaussians")
            case _:
                raise ValueError(f"line {number} of its header is {' '.join(words)[:80]!r}")
    layout = {name: (counts[name], np.dtype(row)) for name, row in properties.items() if row}
    claimed = sum(count * row.itemsize for count, row in layout.values())
    held = os.fstat(file.fileno()).st_size - file.tell()
    if claimed > held:
        raise ValueError(
            f"it is cut short: its header claims {claimed:,} bytes of data, and it holds {held:,}"
        )
    if held - claimed > 2:  # A final line end is harmless.
        say(f"Note: {file.name} ends with {held - claimed:,} bytes that its header does not list.")
    return layout


def read_elements(file: BinaryIO, layout: Layout) -> dict[str, np.ndarray]:
    return {name: np.fromfile(file, row, count) for name, (count, row) in layout.items()}


def columns(rows: np.ndarray, names: list[str]) -> np.ndarray:
    """These properties side by side, as floats."""
    require(rows.dtype, names)
    return structured_to_unstructured(rows[names], np.float32)


def require(row: np.dtype, names: list[str]) -> None:
    if missing := [name for name in names if name not in (row.names or ())]:
        raise ValueError(f"it lacks the properties {', '.join(missing)} of a Gaussian splat")


def higher_harmonics(rows: np.ndarray) -> np.ndarray:
    """The `f_rest` properties, which are stored channel by channel, as (n, coefficients, 3)."""
    count = sum(name.startswith("f_rest_") for name in rows.dtype.names or ())
    if count not in (0, 9, 24, 45):
        raise ValueError(f"it has {count} f_rest properties; degrees 0 to 3 have 0, 9, 24 or 45")
    if not count:
        return np.zeros((len(rows), 0, 3), np.float32)
    stored = columns(rows, [f"f_rest_{index}" for index in range(count)])
    return stored.reshape(len(rows), 3, count // 3).transpose(0, 2, 1)


def _header_lines(file: BinaryIO) -> list[list[str]]:
    first = file.readline(64)
    if first.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer, which `git lfs pull` replaces by the file")
    if first.strip() != b"ply":
        raise ValueError("it is not a PLY file" if first else "it is empty")
    lines = []
    while (line := file.readline(MAX_HEADER_BYTES)).strip() != b"end_header":
        if not line or file.tell() > MAX_HEADER_BYTES:
            raise ValueError("its header has no end")
        lines.append(line.decode(errors="replace").split())
    return lines
