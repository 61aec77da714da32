"""The `.gsvq` file: a quantised model, deflated. Its size on disk is the codec's rate."""

import json
import math
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float, Integer
from pydantic import BaseModel, Field, ValidationError
from scipy.spatial import KDTree

from gsiqa.io.files import atomic_write
from gsiqa.splat.gaussians import Gaussians, check_count

FORMAT_VERSION = 1
MAX_CODES = 2**16
SIZE_STEP = 1 / 16
"""Sizes are stored in steps of this much of their logarithm."""
POSITION_STEP = 1 / 16
"""Positions are stored in steps of this share of the median size."""
OPACITY_LEVELS = 63


@dataclass(frozen=True)
class Quantised:
    """Vectors as a codebook, and each vector's place in it."""

    codes: Float[np.ndarray, "size d"]
    indices: Integer[np.ndarray, " n"]

    def take(self, kept: np.ndarray) -> Quantised:
        used, indices = np.unique(self.indices[kept], return_inverse=True)
        return Quantised(self.codes[used], indices)


@dataclass(frozen=True)
class CodedModel:
    means: Float[np.ndarray, "n 3"]
    sizes: Float[np.ndarray, " n"]
    """The largest standard deviation."""
    opacities: Float[np.ndarray, " n"]
    shapes: Quantised
    """The three standard deviations over the size."""
    rotations: Quantised
    colours: Quantised


class _Header(BaseModel):
    format_version: int
    count: int = Field(ge=0)
    step: float
    codebooks: dict[str, tuple[int, int]]


def write(path: Path, model: CodedModel) -> None:
    # Neighbours in a k-d tree's order are near, so their differences take few bits.
    order = KDTree(model.means, leafsize=2).indices
    sizes = model.sizes.clip(min=1e-9)
    step = float(np.median(sizes)) * POSITION_STEP
    grid = np.rint(model.means[order].astype(float) / step).astype(np.int64)
    moves = np.diff(grid, axis=0, prepend=0)
    arrays = {
        "positions": (moves << 1 ^ moves >> 63).astype("<u8"),
        "sizes": np.rint(np.log(sizes[order]) / SIZE_STEP).astype("<i2"),
        "opacities": np.rint(model.opacities[order] * OPACITY_LEVELS).astype("u1"),
    }
    books = {"shapes": model.shapes, "rotations": model.rotations, "colours": model.colours}
    for name, book in books.items():
        arrays[name] = book.indices[order].astype("<u2")
        arrays[f"{name}_codes"] = book.codes.clip(-6e4, 6e4).astype("<f2")
    shapes = {name: book.codes.shape for name, book in books.items()}
    header = _Header(format_version=FORMAT_VERSION, count=len(order), step=step, codebooks=shapes)
    members = {"header.json": header.model_dump_json().encode()}
    for name, array in arrays.items():
        # Byte planes: high bytes are much alike, and deflate well side by side.
        members[name] = np.ascontiguousarray(array).view("u1").reshape(len(array), -1).T.tobytes()
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read(path: Path) -> Gaussians:
    """Raises ValueError with the cause."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _decoded(archive, _read_header(archive))
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
        *(ValidationError, json.JSONDecodeError, LookupError, TypeError),
    ) as error:
        raise ValueError("it is cut short or damaged") from error


def _read_header(archive: zipfile.ZipFile) -> _Header:
    with archive.open("header.json") as file:
        fields = json.loads(file.read(4096))
    if fields["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"its format is version {fields['format_version']}, and this gsiqa reads "
            f"version {FORMAT_VERSION}"
        )
    header = _Header.model_validate(fields)
    check_count(header.count)
    return header


def _decoded(archive: zipfile.ZipFile, header: _Header) -> Gaussians:
    def array(name: str, kind: str, *shape: int) -> np.ndarray:
        if archive.getinfo(name).file_size != math.prod(shape) * np.dtype(kind).itemsize:
            raise ValueError(f"its {name} are not as many as its header claims")
        planes = np.frombuffer(archive.read(name), "u1").reshape(-1, shape[0])
        return np.ascontiguousarray(planes.T).view(kind).reshape(shape)

    def looked_up(name: str, *widths: int) -> np.ndarray:
        size, width = header.codebooks[name]
        if not 0 < size <= MAX_CODES or width not in widths:
            raise ValueError(f"its codebook of {name} is {size} by {width}")
        codes = array(f"{name}_codes", "<f2", size, width).astype(np.float32)
        return codes[array(name, "<u2", header.count)]

    folded = array("positions", "<u8", header.count, 3).astype(np.int64)
    sizes = np.exp(array("sizes", "<i2", header.count) * SIZE_STEP)
    return Gaussians(
        means=np.cumsum(folded >> 1 ^ -(folded & 1), axis=0) * header.step,
        scales=sizes[:, None] * looked_up("shapes", 3),
        rotations=looked_up("rotations", 4),
        opacities=array("opacities", "u1", header.count).clip(max=OPACITY_LEVELS) / OPACITY_LEVELS,
        harmonics=looked_up("colours", 3, 12, 27, 48).reshape(header.count, -1, 3),
    )
