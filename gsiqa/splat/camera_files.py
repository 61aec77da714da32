"""Read any tool's cameras, under names that are the same in every format."""

import json
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import IMAGE_SUFFIXES, without_suffix
from gsiqa.splat import camera_json, colmap
from gsiqa.splat.camera import Camera

MAX_CAMERAS = 20_000
MAX_JSON_MEGABYTES = 100
BLENDER_FILES = ("transforms_train.json", "transforms_test.json")
_PLACES = (
    "cameras.json",
    "transforms.json",
    BLENDER_FILES[0],
    *(f"{at}images.{kind}" for at in ("", "0/", "sparse/0/", "sparse/") for kind in ("bin", "txt")),
)
_NOT_IDEAL = "Lens distortion and off-centre principal points are ignored, as in the original 3DGS."


@dataclass(frozen=True)
class CameraSet:
    path: Path
    cameras: dict[str, Camera]
    """In the file's order. A name has no extension, and no folder that all names share."""
    held_out: frozenset[str] | None = None
    """Where the files themselves say so."""
    notes: tuple[str, ...] = ()
    """What matters when rendering through these cameras."""


def plain_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip()).replace("\\", "/").removeprefix("./")
    return without_suffix(name, (*IMAGE_SUFFIXES, ".exr"))


def read_cameras(path: Path) -> CameraSet:
    try:
        path = _located(path)
        with np.errstate(all="ignore"):
            return _read_json(path) if path.suffix.lower() == ".json" else _read_colmap(path)
    except ValidationError as error:
        first = error.errors()[0]
        place = ", ".join(f"entry {p + 1}" if isinstance(p, int) else p for p in first["loc"])
        raise GsiqaError(f"Cannot read cameras from {path}: {place}: {first['msg']}.") from None
    except OSError as error:
        raise GsiqaError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise GsiqaError(f"Cannot read cameras from {path}: {str(error).rstrip('.')}.") from error


def _located(path: Path) -> Path:
    if path.is_dir():
        for place in _PLACES:
            if (path / place).is_file():
                return path / place
        raise ValueError("it holds no cameras.json, transforms.json or COLMAP model")
    path.stat()
    if path.suffix.lower() == ".json":
        return path
    if path.suffix in (".bin", ".txt") and path.stem in ("cameras", "images", "points3D"):
        return path.with_stem("images")
    raise ValueError("it is neither a JSON file nor part of a COLMAP model")


def _read_colmap(path: Path) -> CameraSet:
    cameras, ideal = colmap.read_model(path)
    return _named(path, cameras, None, [] if ideal else [_NOT_IDEAL])


def _read_json(path: Path) -> CameraSet:
    pair = [path.with_name(name) for name in BLENDER_FILES]
    is_pair = path == pair[0] and pair[1].is_file()
    cameras, held_out, notes = [], None, {}
    for file in pair if is_pair else [path]:
        if file.stat().st_size > MAX_JSON_MEGABYTES * 1e6:
            raise ValueError(f"it is larger than {MAX_JSON_MEGABYTES} MB")
        content = json.loads(file.read_bytes())
        if not isinstance(content, dict):
            cameras += camera_json.listed_cameras(content)
            continue
        transforms = camera_json.Transforms.model_validate(content)
        found, ideal, sized = camera_json.framed_cameras(transforms, file.parent)
        cameras += found
        held_out = [name for name, _ in found] if is_pair else transforms.test_filenames
        side = camera_json.BLENDER_SIDE
        notes[_NOT_IDEAL] = not ideal
        notes[f"{path} gives no size, so Blender's {side}×{side} is assumed."] = not sized
    return _named(path, cameras, held_out, [note for note, holds in notes.items() if holds])


def _shared_folder(paths: list[str]) -> str:
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _named(
    path: Path, cameras: list[tuple[str, Camera]], held_out: list[str] | None, notes: list[str]
) -> CameraSet:
    if not 0 < len(cameras) <= MAX_CAMERAS:
        raise ValueError(f"it holds {len(cameras):,} cameras, and not 1 to {MAX_CAMERAS:,}")
    paths = [plain_name(name) for name, _ in cameras]
    folder = _shared_folder(paths)
    totals, seen, named, held = Counter(paths), Counter[str](), {}, set()
    wanted = set(map(plain_name, held_out or ()))
    for whole, (_, camera) in zip(paths, cameras, strict=True):
        name = whole.removeprefix(f"{folder}/")
        seen[whole] += 1
        # cameras.json drops the folders that tell the cameras of a rig apart.
        name += f"#{seen[whole]}" if totals[whole] > 1 else ""
        named[name] = _checked(name, camera)
        held |= {name} if whole in wanted else set()
    return CameraSet(path, named, frozenset(held) or None, tuple(notes))


def _checked(name: str, camera: Camera) -> Camera:
    lens = np.array([camera.fx, camera.fy, camera.width, camera.height], dtype=float)
    if not ((lens >= 1e-3) & (lens < 1e9)).all():
        raise ValueError(f"the size and focal lengths of {name} are not all positive numbers")
    if not (abs(camera.position) < 1e9).all():
        raise ValueError(f"the position of {name} is not finite")
    # Blender's matrices may carry the camera object's scale.
    axes = camera.rotation / np.linalg.norm(camera.rotation, axis=0)
    if not (np.allclose(axes.T @ axes, np.eye(3), atol=0.02) and np.linalg.det(axes) > 0):
        raise ValueError(f"the rotation of {name} is not a rotation matrix")
    return replace(camera, rotation=axes)
