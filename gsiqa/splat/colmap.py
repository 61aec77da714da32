"""The cameras of a COLMAP model, binary or text. Faults raise ValueError with the cause."""

import os
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from scipy.spatial.transform import Rotation

from gsiqa.splat.camera import NOT_IDEAL, Camera, CameraList

_PANORAMAS = "Each panorama is drawn as the 90° square view straight ahead."
_MODELS = frozendict(
    {
        "SIMPLE_PINHOLE": (3, 1),
        "PINHOLE": (4, 2),
        "SIMPLE_RADIAL": (4, 1),
        "RADIAL": (5, 1),
        "OPENCV": (8, 2),
        "OPENCV_FISHEYE": (8, 2),
        "FULL_OPENCV": (12, 2),
        "FOV": (5, 2),
        "SIMPLE_RADIAL_FISHEYE": (4, 1),
        "RADIAL_FISHEYE": (5, 1),
        "THIN_PRISM_FISHEYE": (12, 2),
        "RAD_TAN_THIN_PRISM_FISHEYE": (16, 2),
        "SIMPLE_DIVISION": (4, 1),
        "DIVISION": (5, 2),
        "SIMPLE_FISHEYE": (3, 1),
        "FISHEYE": (4, 2),
        "EUCM": (6, 2),
        "EQUIRECTANGULAR": (2, 0),
    }
)
"""In the order of their ids: how many parameters each has, and how many are focal lengths."""

type ColmapLens = tuple[str, int, int, Sequence[float]]
"""Model, width, height and parameters."""
type ColmapImage = tuple[str, int, Sequence[float], int]
"""Name, id, world-to-camera pose (a quaternion, then a translation) and lens id."""


def read_model(images: Path) -> CameraList:
    if images.suffix == ".bin":
        with images.with_name("cameras.bin").open("rb") as first, images.open("rb") as second:
            lenses, posed = dict(_binary_lenses(first)), list(_binary_images(second))
    else:
        lenses = dict(_text_lenses(images.with_name("cameras.txt")))
        posed = list(_text_images(images))
    cameras, ideal, panoramas = [], True, False
    for name, _, pose, lens in sorted(posed):
        if lens not in lenses:
            raise ValueError(f"image {name} uses camera {lens}, which is not listed")
        model, width, height, parameters = lenses[lens]
        focals = _MODELS[model][1]
        if focals:
            fx, fy = parameters[0], parameters[focals - 1]
            cx, cy, *distortion = parameters[focals:]
            centred = abs(cx - width / 2) + abs(cy - height / 2) <= 2
            ideal &= centred and not any(distortion) and "FISHEYE" not in model
        else:
            # No pinhole shows a panorama. This one looks ahead, a quarter of a turn wide.
            width, fx, fy, panoramas = height, height / 2, height / 2, True
        to_world = Rotation.from_quat(pose[:4], scalar_first=True).as_matrix().T
        cameras.append((name, Camera(-to_world @ pose[4:], to_world, fx, fy, width, height)))
    notes = [NOT_IDEAL] * (not ideal) + [_PANORAMAS] * panoramas
    return CameraList(cameras, notes, [number for _, number, *_ in sorted(posed)])


def _take(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    content = file.read(struct.calcsize(layout))
    if len(content) < struct.calcsize(layout):
        raise _cut_short(file)
    return struct.unpack(layout, content)


def _cut_short(file: BinaryIO) -> ValueError:
    return ValueError(f"{Path(file.name).name} is cut short")


def _binary_lenses(file: BinaryIO) -> Iterator[tuple[int, ColmapLens]]:
    for _ in range(*_take(file, "<Q")):
        lens, number, width, height = _take(file, "<IIQQ")
        if number >= len(_MODELS):
            raise ValueError(f"camera {lens} has the unknown model {number}")
        model = list(_MODELS)[number]
        yield lens, (model, width, height, _take(file, f"<{_MODELS[model][0]}d"))


def _binary_images(file: BinaryIO) -> Iterator[ColmapImage]:
    size = os.fstat(file.fileno()).st_size
    for _ in range(*_take(file, "<Q")):
        number, *pose, lens = _take(file, "<I7dI")
        name = b"".join(iter(lambda: _take(file, "c")[0], b"\0"))
        (keypoints,) = _take(file, "<Q")
        if file.tell() + 24 * keypoints > size:
            raise _cut_short(file)
        file.seek(24 * keypoints, os.SEEK_CUR)
        yield name.decode(errors="replace"), number, pose, lens


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        yield from ((n, line.strip()) for n, line in enumerate(file, 1) if line[0] != "#")


def _text_lenses(path: Path) -> Iterator[tuple[int, ColmapLens]]:
    for number, line in filter(lambda numbered: numbered[1], _lines(path)):
        try:
            lens, model, width, height, *parameters = line.split()
            if len(parameters) != _MODELS[model][0]:
                raise ValueError
            yield int(lens), (model, int(width), int(height), list(map(float, parameters)))
        except ValueError, KeyError:
            raise ValueError(f"line {number} of {path.name} is no known camera") from None


def _text_images(path: Path) -> Iterator[ColmapImage]:
    lines = _lines(path)
    for number, line in filter(lambda numbered: numbered[1], lines):
        try:
            image, *pose, lens, name = line.split(maxsplit=9)
            if len(pose) != 7:
                raise ValueError
            yield name, int(image), list(map(float, pose)), int(lens)
            # Checked, since a file with no lines of keypoints would lose every second image.
            number, keypoints = next(lines, (number, ""))
            if keypoints:
                int(keypoints.rsplit(maxsplit=1)[-1])
        except ValueError:
            raise ValueError(
                f"line {number} of {path.name} does not fit: each image has a line for its pose, "
                "and one for its keypoints"
            ) from None
