"""`cameras.json` of the original 3DGS, and `transforms.json` of nerfstudio and Blender."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, TypeAdapter

from gsiqa.io.files import write_text
from gsiqa.splat.camera import NEAR, NOT_IDEAL, Camera, CameraList
from gsiqa.splat.cfg_args import CfgArgs

BLENDER_SIDE = 800
_Angle = Annotated[float, Field(gt=0, lt=math.pi)]
_MatrixRow = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
_Triple = tuple[float, float, float]


class _CameraEntry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    img_name: str
    width: int
    height: int
    position: _Triple
    rotation: tuple[_Triple, _Triple, _Triple]
    fx: float
    fy: float
    near: float = Field(NEAR, gt=0)


class _Lens(BaseModel):
    """Given for the whole file, for a frame, or partly for each."""

    w: int | None = None
    h: int | None = None
    fl_x: float | None = None
    fl_y: float | None = None
    camera_angle_x: _Angle | None = None
    cx: float | None = None
    cy: float | None = None
    k1: float | None = None


class _Frame(_Lens):
    file_path: str
    transform_matrix: list[tuple[float, float, float, float]] = Field(min_length=3, max_length=4)


class Transforms(_Lens):
    frames: list[_Frame]
    train_filenames: list[str] = []
    val_filenames: list[str] = []
    test_filenames: list[str] = []
    applied_transform: list[_MatrixRow] | None = Field(None, min_length=3, max_length=4)
    applied_scale: FiniteFloat = Field(1, gt=0)


def listed_cameras(content: Any, options: CfgArgs | None) -> CameraList:
    entries = TypeAdapter(list[_CameraEntry]).validate_python(content)
    names = [entry.img_name for entry in entries]
    held_out = None
    if names and re.fullmatch(r"r_\d+", names[0]) and names.count(names[0]) == 2:
        # A Blender scene, whose names start again. Only --eval puts the test cameras first.
        second = names.index(names[0], 1)
        trained_on_all = options.eval is False if options else (second, len(names)) == (100, 300)
        splits = ("train", "test") if trained_on_all else ("test", "train")
        names = [f"{splits[i >= second]}/{name}" for i, name in enumerate(names)]
        held_out = frozenset(() if trained_on_all else names[:second])
    cameras = (
        Camera(np.array(e.position), np.array(e.rotation), e.fx, e.fy, e.width, e.height, e.near)
        for e in entries
    )
    named = list(zip(names, cameras, strict=True))
    if options and options.train_test_exp:
        # Such a run lists its test cameras again among those for training.
        named = list(dict(named).items())
    return CameraList(named, held_out=held_out)


def write_cameras(path: Path, cameras: Mapping[str, Camera]) -> None:
    entries = [
        {"id": index, "img_name": name} | vars(camera)
        for index, (name, camera) in enumerate(cameras.items())
    ]
    write_text(path, json.dumps(entries, default=np.ndarray.tolist))


def framed_cameras(transforms: Transforms, path: Path) -> CameraList:
    cameras, ideal, sized = [], True, True
    shared = transforms.model_dump(include=set(_Lens.model_fields))
    for frame in transforms.frames:
        lens = _Lens(**shared | frame.model_dump(exclude_none=True))
        size = (lens.w, lens.h) if lens.w and lens.h else _size_of(path.parent / frame.file_path)
        width, height = size or (BLENDER_SIDE, BLENDER_SIDE)
        if lens.fl_x:
            fx = lens.fl_x
        elif lens.camera_angle_x:
            fx = width / 2 / math.tan(lens.camera_angle_x / 2)
        else:
            raise ValueError(f"{frame.file_path} has neither fl_x nor camera_angle_x")
        off_centre = abs((lens.cx or width / 2) - width / 2)
        off_centre += abs((lens.cy or height / 2) - height / 2)
        ideal, sized = ideal and off_centre <= 2 and not lens.k1, sized and size is not None
        pose = np.array(frame.transform_matrix)[:3]
        # Here y is up and z points backwards.
        axes = pose[:, :3] * (1, -1, -1)
        camera = Camera(pose[:, 3], axes, fx, lens.fl_y or fx, width, height)
        cameras.append((frame.file_path, camera))
    assumed = f"{path} gives no size, so Blender's {BLENDER_SIDE}×{BLENDER_SIDE} is assumed."
    return CameraList(cameras, [NOT_IDEAL] * (not ideal) + [assumed] * (not sized))


def _size_of(picture: Path) -> tuple[int, int] | None:
    """Blender's files give no size, and leave out their pictures' extension."""
    for path in (picture, Path(f"{picture}.png")):
        if path.is_file():
            with Image.open(path) as image:
                return image.size
    return None
