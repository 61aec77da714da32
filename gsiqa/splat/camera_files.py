"""Read any tool's cameras, under names that are the same in every format."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from gsiqa.errors import GsiqaError
from gsiqa.io.file_names import FileNames, plain_name
from gsiqa.splat import camera_json, colmap
from gsiqa.splat.camera import Camera, CameraList
from gsiqa.splat.cfg_args import CfgArgs, read_cfg_args

MAX_CAMERAS = 20_000
MAX_JSON_MEGABYTES = 100
BLENDER_FILES = ("transforms_train.json", "transforms_test.json")
_PLACES = (
    "cameras.json",
    "transforms.json",
    BLENDER_FILES[0],
    *(f"{at}images.{kind}" for at in ("", "0/", "sparse/0/", "sparse/") for kind in ("bin", "txt")),
)
_FIRST_APPLIED = ((0, 1, 0, 0), (1, 0, 0, 0), (0, 0, -1, 0))
"""What nerfstudio did to COLMAP's world before it began to record that."""


@dataclass(frozen=True)
class CameraSet:
    path: Path
    cameras: dict[str, Camera]
    """In the file's order. A name has no extension, and no folder that all names share."""
    numbered: tuple[str, ...]
    """The names as nerfstudio orders them: by COLMAP's ids, or else by name."""
    notes: tuple[str, ...] = ()
    """What matters when rendering through these cameras."""
    held_out: frozenset[str] | None = None
    """None where no file says which views the splat was not trained on."""
    split_by: Path | str = "the camera files"
    trained_with: CfgArgs | None = None
    applied_transform: np.ndarray | None = None
    """From COLMAP's world to this file's, where nerfstudio wrote it."""
    applied_scale: float = 1

    @property
    def is_dataset(self) -> bool:
        """A trainer's input, and not its output or a path made for its splat."""
        return self.path.suffix.lower() != ".json" or self.path.name.startswith("transforms")


def read_cameras(path: Path) -> CameraSet:
    try:
        path = _located(path)
        with np.errstate(all="ignore"):
            is_json = path.suffix.lower() == ".json"
            return _read_json(path) if is_json else _named(path, colmap.read_model(path))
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


def _read_json(path: Path) -> CameraSet:
    if not isinstance(content := _json(path), dict):
        options = read_cfg_args(path.parent) if path.name == _PLACES[0] else None
        return _named(path, camera_json.listed_cameras(content, options))
    transforms = camera_json.Transforms.model_validate(content)
    listed = camera_json.framed_cameras(transforms, path)
    trained, held = transforms.train_filenames, transforms.val_filenames + transforms.test_filenames
    if path.name == BLENDER_FILES[0] and (other := path.with_name(BLENDER_FILES[1])).is_file():
        tests = camera_json.Transforms.model_validate(_json(other))
        tested = camera_json.framed_cameras(tests, other).cameras
        listed, held = replace(listed, cameras=listed.cameras + tested), list(dict(tested))
    found = _named(path, listed)
    known = FileNames(found.cameras, folders=True)
    trained_names, held_names = (frozenset(known.pair(n, path).values()) for n in (trained, held))
    if trained_names or held_names:
        untrained = frozenset(found.cameras) - trained_names if trained_names else held_names
        found = replace(found, held_out=untrained)
    is_early = path.name == _PLACES[1] and (path.parent / "colmap/sparse/0").is_dir()
    if applied := transforms.applied_transform or is_early * _FIRST_APPLIED:
        matrix = np.array([*applied[:3], (0, 0, 0, 1)], float)
        if not np.allclose(matrix[:3, :3].T @ matrix[:3, :3], np.eye(3), atol=0.02):
            raise ValueError("its applied_transform is not a rotation")
        found = replace(found, applied_transform=matrix)
    return replace(found, applied_scale=transforms.applied_scale)


def _json(path: Path) -> object:
    if path.stat().st_size > MAX_JSON_MEGABYTES * 1e6:
        raise ValueError(f"it is larger than {MAX_JSON_MEGABYTES} MB")
    return json.loads(path.read_bytes())


def _shared_folder(paths: list[str]) -> str:
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _named(path: Path, listed: CameraList) -> CameraSet:
    cameras = listed.cameras
    if not 0 < len(cameras) <= MAX_CAMERAS:
        raise ValueError(f"it holds {len(cameras):,} cameras, and not 1 to {MAX_CAMERAS:,}")
    paths = [plain_name(name) for name, _ in cameras]
    folder = _shared_folder(paths)
    totals, seen, named = Counter(paths), Counter[str](), {}
    for whole, (_, camera) in zip(paths, cameras, strict=True):
        name = whole.removeprefix(f"{folder}/")
        seen[whole] += 1
        # cameras.json drops the folders that tell the cameras of a rig apart.
        name += f"#{seen[whole]}" if totals[whole] > 1 else ""
        named[name] = _checked(name, camera)
    keys: Sequence[object] = listed.ids or [name.split("/") for name, _ in cameras]
    numbered = tuple(name for _, name in sorted(zip(keys, named, strict=True)))
    return CameraSet(path, named, numbered, tuple(listed.notes), listed.held_out)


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
