"""The PLY container. A header is checked against the file's size before any data is read."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import DTypeLike

from gsiqa.runtime.progress import say
from gsiqa.splat.gaussians import COEFFICIENTS

MAX_HEADER_BYTES = 1 << 16
_BYTE_ORDERS = frozendict({"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="})
_TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{"int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4"},
    **{"float": "f4", "double": "f8", "float16": "f2", "float32": "f4", "float64": "f8"},
}


@dataclass(frozen=True)
class PlyHeader:
    elements: dict[str, tuple[int, np.dtype]]
    """Each element's number of rows and their type, in the file's order."""
    comments: list[str]
    is_text: bool

    def read_elements(self, file: BinaryIO) -> dict[str, np.ndarray]:
        if self.is_text:
            found = {name: _text_rows(file, name, *rows) for name, rows in self.elements.items()}
        else:
            found = {name: np.fromfile(file, row, n) for name, (n, row) in self.elements.items()}
        left = _bytes_left(file)
        if file.read(4096).strip():
            say(f"Note: {file.name} ends with {left:,} bytes that its header does not list.")
        return found


def read_header(file: BinaryIO) -> PlyHeader:
    """Leaves the file at its first row."""
    order, counts, comments = "", {}, []
    properties: dict[str, list[tuple[str, str]]] = {}
    for number, words in enumerate(_header_lines(file), 2):
        match words:
            case [] | ["comment" | "obj_info", *_]:
                comments.append(" ".join(words[1:]))
            case ["format", kind, _] if kind in _BYTE_ORDERS:
                order = _BYTE_ORDERS[kind]
            case ["element", name, count] if count.isdecimal() and name not in counts:
                counts[name], properties[name] = int(count), []
            case ["property", kind, name] if kind in _TYPES and counts and order:
                # Text may hold more digits than the type that it claims.
                kind = "double" if order == "=" and name in ("x", "y", "z") else kind
                properties[next(reversed(counts))].append((name, order + _TYPES[kind]))
            case ["property", "list", *_] if counts:
                # Some editors add an empty list of faces.
                if counts[next(reversed(counts))]:
                    raise ValueError("it holds a mesh, and no Gaussians")
            case _:
                raise ValueError(f"line {number} of its header is {' '.join(words)[:80]!r}")
    elements = {name: (counts[name], np.dtype(row)) for name, row in properties.items() if row}
    is_text = order == "="
    claimed = sum(
        count * (len(properties[name]) if is_text else row.itemsize)
        for name, (count, row) in elements.items()
    )
    if claimed > (held := _bytes_left(file)):
        raise ValueError(
            f"it is cut short: its header claims {'over ' * is_text}{claimed:,} bytes of data, "
            f"and it holds {held:,}"
        )
    return PlyHeader(elements, comments, is_text)


def columns(rows: np.ndarray, names: list[str], kind: DTypeLike = np.float32) -> np.ndarray:
    """These properties side by side."""
    require(rows.dtype, names)
    return structured_to_unstructured(rows[names], np.dtype(kind))


def require(row: np.dtype, names: list[str]) -> None:
    if missing := [name for name in names if name not in (row.names or ())]:
        raise ValueError(f"it lacks the properties {', '.join(missing)} of a Gaussian splat")


def higher_harmonics(rows: np.ndarray) -> np.ndarray:
    """The `f_rest` properties, which are stored channel by channel, as (n, coefficients, 3)."""
    count = sum(name.startswith("f_rest_") for name in rows.dtype.names or ())
    if count / 3 + 1 not in COEFFICIENTS:
        raise ValueError(f"it has {count} f_rest properties, and not 0, 9, 24, 45 or 72")
    if not count:
        return np.zeros((len(rows), 0, 3), np.float32)
    stored = columns(rows, [f"f_rest_{index}" for index in range(count)])
    return stored.reshape(len(rows), 3, count // 3).transpose(0, 2, 1)


def _bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def _text_rows(file: BinaryIO, element: str, count: int, row: np.dtype) -> np.ndarray:
    def lines() -> Iterator[bytes]:
        number = 0
        for number, line in enumerate(islice(filter(bytes.strip, file), count), 1):
            if not line.endswith(b"\n") and len(line.split()) < len(row.names or ()):
                raise EOFError(number - 1)
            yield line
        if number < count:
            raise EOFError(number)

    try:
        return np.loadtxt(lines(), row, comments=None, ndmin=1) if count else np.empty(0, row)
    except EOFError as end:
        raise ValueError(f"it is cut short: it holds {end} of {count} rows of {element}") from None
    except ValueError as error:
        cause = str(error).partition(";")[0].rstrip(".")
        raise ValueError(f"its rows of {element} do not fit its header: {cause}") from None


def _header_lines(file: BinaryIO) -> list[list[str]]:
    first = file.readline(64)
    if first.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer, which `git lfs pull` replaces by the file")
    if first.removeprefix(b"\xef\xbb\xbf").strip() != b"ply":
        raise ValueError("it is not a PLY file" if first else "it is empty")
    lines = []
    while (line := file.readline(MAX_HEADER_BYTES)).strip() != b"end_header":
        if not line or file.tell() > MAX_HEADER_BYTES:
            raise ValueError("its header has no end")
        lines.append(line.decode(errors="replace").split())
    return lines
