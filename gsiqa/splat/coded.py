"""The `.gsvq` file: a quantised model, deflated. Its size on disk is the codec's rate."""

import json
import math
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float
from pydantic import BaseModel, Field
from scipy.spatial import KDTree

from gsiqa.io.files import atomic_write
from gsiqa.splat.formats.limits import check_unpacked
from gsiqa.splat.gaussians import COEFFICIENTS, Gaussians, check_count
from gsiqa.splat.quantise import Quantised

FORMAT_VERSION = 2
"""Adds anti-aliasing, the upward axis, doubles, degree 4 and opacities above 1."""
MAX_CODES = 2**16
SIZE_STEP = 1 / 16
"""Sizes are stored in steps of this much of their logarithm."""
POSITION_STEP = 1 / 16
"""Positions are stored in steps of this share of the median size."""
OPACITY_LEVELS = 63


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
    antialiasing: float | None = None
    up: str | None = None


class _Header(BaseModel):
    format_version: int
    count: int = Field(ge=0)
    step: float
    codebooks: dict[str, tuple[int, int]]
    antialiasing: float | None = Field(None, ge=0, le=100)
    up: str | None = Field(None, pattern="^-?[xyz]$")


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
        "opacities": np.rint(model.opacities[order] * OPACITY_LEVELS).clip(0, 255).astype("u1"),
    }
    books = {"shapes": model.shapes, "rotations": model.rotations, "colours": model.colours}
    for name, book in books.items():
        arrays[name] = book.indices[order].astype("<u2")
        arrays[f"{name}_codes"] = book.codes.clip(-6e4, 6e4).astype("<f2")
    header = _Header(
        format_version=_oldest_format(model),
        count=len(order),
        step=step,
        codebooks={name: book.codes.shape for name, book in books.items()},
        antialiasing=model.antialiasing,
        up=model.up,
    )
    members = {"header.json": header.model_dump_json(exclude_none=True).encode()}
    for name, array in arrays.items():
        # Byte planes: high bytes are much alike, and deflate well side by side.
        members[name] = np.ascontiguousarray(array).view("u1").reshape(len(array), -1).T.tobytes()
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read(path: Path) -> Gaussians:
    with zipfile.ZipFile(path) as archive:
        header = _read_header(archive)
        check_unpacked(sum(each.file_size for each in archive.infolist()), path.stat().st_size)
        return _decoded(archive, header)


def _oldest_format(model: CodedModel) -> int:
    """So that a study which goes on after an upgrade gets the files that it would have got."""
    plain = (model.antialiasing, model.up, model.means.itemsize) == (None, None, 4)
    fits = model.opacities.max() <= 1 and model.colours.codes.shape[1] <= 48
    return 1 if plain and fits else FORMAT_VERSION


def _read_header(archive: zipfile.ZipFile) -> _Header:
    with archive.open("header.json") as file:
        fields = json.loads(file.read(4096))
    if fields["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"its format is version {fields['format_version']}, and this gsiqa reads "
            f"versions up to {FORMAT_VERSION}"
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
    means = np.cumsum(folded >> 1 ^ -(folded & 1), axis=0) * header.step
    opacities = array("opacities", "u1", header.count) / OPACITY_LEVELS
    if header.format_version == 1:
        means, opacities = means.astype(np.float32), opacities.clip(max=1)
    colours = looked_up("colours", *(3 * count for count in COEFFICIENTS))
    return Gaussians(
        means=means,
        scales=sizes[:, None] * looked_up("shapes", 3),
        rotations=looked_up("rotations", 4),
        opacities=opacities,
        harmonics=colours.reshape(header.count, -1, 3),
        antialiasing=header.antialiasing,
        up=header.up,
    )
