"""The PLY of the original 3DGS, with what other trainers add to it or leave out."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from gsiqa.io.files import atomic_write
from gsiqa.splat.formats import packed_ply
from gsiqa.splat.formats.ply_container import columns, higher_harmonics, read_header, require
from gsiqa.splat.gaussians import DILATION, Gaussians, check_count
from gsiqa.splat.harmonics import constant_term

BRUSH_FILTER = 0.1
"""Brush's anti-aliasing has the variance of Mip-Splatting's, and its files do not say so."""

_DC = [f"f_dc_{index}" for index in range(3)]
_RGB = ["red", "green", "blue"]
_SCALES = [f"scale_{index}" for index in range(3)]
_ROTATION = [f"rot_{index}" for index in range(4)]


def read(path: Path) -> Gaussians:
    with path.open("rb") as file:
        header = read_header(file)
        count, row = header.elements.get("vertex", (0, np.dtype([])))
        check_count(count)
        if "chunk" in header.elements:
            gaussians = packed_ply.unpack(header.read_elements(file))
        else:
            names = _properties(row)
            gaussians = _activated(header.read_elements(file)["vertex"], *names)
    return _as_commented(gaussians, "\n".join(header.comments).lower())


def write(path: Path, gaussians: Gaussians) -> None:
    rest = gaussians.harmonics[:, 1:].transpose(0, 2, 1).reshape(len(gaussians), -1)
    # No logit can say more than 1.
    linear = gaussians.opacities.max(initial=0) > 1
    opacities = gaussians.opacities if linear else logit(gaussians.opacities.clip(1e-7, 1 - 1e-7))
    names = ["nx", "ny", "nz", *_DC, *(f"f_rest_{index}" for index in range(rest.shape[1]))]
    names += ["opacity_linear" if linear else "opacity", *_SCALES, *_ROTATION]
    position = "double" if gaussians.means.itemsize == 8 else "float"
    layout = [("means", f"<f{gaussians.means.itemsize}", 3), ("others", "<f4", (len(names),))]
    rows = np.zeros(len(gaussians), layout)
    scales = np.log(gaussians.scales.clip(min=1e-30))
    others = [gaussians.harmonics[:, 0], rest, opacities[:, None], scales, gaussians.rotations]
    rows["means"] = gaussians.means
    np.concatenate(others, axis=1, out=rows["others"][:, 3:])
    header = ["ply", "format binary_little_endian 1.0", *_comments(gaussians)]
    header += [f"element vertex {len(rows)}", *(f"property {position} {axis}" for axis in "xyz")]
    header += [*(f"property float {name}" for name in names), "end_header\n"]
    with atomic_write(path) as file:
        file.write("\n".join(header).encode())
        file.write(rows.view("u1").data)


def _properties(row: np.dtype) -> tuple[list[str], str, list[str]]:
    """Which ones hold this file's colour, opacity and scales."""
    has = set(row.names or ())
    if any(name.startswith("f_anchor_feat") for name in has):
        raise ValueError("it holds anchors, which only their own codec can render")
    colour = _RGB if has.issuperset(_RGB) and has.isdisjoint(_DC) else _DC
    opacity = "opacity_linear" if "opacity_linear" in has else "opacity"
    scales = _SCALES if _SCALES[2] in has else _SCALES[:2]
    require(row, [*"xyz", *colour, opacity, *scales, *_ROTATION])
    return colour, opacity, scales


def _activated(rows: np.ndarray, colour: list[str], opacity: str, sizes: list[str]) -> Gaussians:
    constant, higher = columns(rows, colour), higher_harmonics(rows)
    if colour == _RGB:
        kind = rows.dtype["red"]
        white = 65535 if kind.kind == "u" and kind.itemsize == 2 else 255
        constant = constant_term(constant if kind.kind == "f" else constant / white)
    # Most of the file. Left to itself, NumPy would join them in an order that needs another copy.
    harmonics = np.empty((len(rows), 1 + higher.shape[1], 3), np.float32)
    np.concatenate([constant[:, None], higher], axis=1, out=harmonics)
    opacities = rows[opacity].astype(np.float32)
    opacities = expit(opacities) if opacity == "opacity" else opacities.clip(min=0)
    scales = np.exp(columns(rows, sizes))
    if "filter_3D" in (rows.dtype.names or ()):
        # Mip-Splatting's 3D filter widens each Gaussian and keeps its mass.
        widened = np.hypot(scales, columns(rows, ["filter_3D"]))
        scales, opacities = widened, opacities * (scales / widened.clip(min=1e-38)).prod(axis=1)
    scales = np.pad(scales, ((0, 0), (0, 3 - len(sizes))))
    means = columns(rows, [*"xyz"], np.promote_types(rows.dtype["x"], np.float32))
    return Gaussians(means, scales, columns(rows, _ROTATION), opacities, harmonics)


def _as_commented(gaussians: Gaussians, comments: str) -> Gaussians:
    """By the comments of Brush, Postshot and nerfstudio. The last of a kind counts."""

    def last(pattern: str) -> str:
        return ["", *re.findall(rf"^{pattern}$", comments, re.MULTILINE)][-1]

    mode = last(r"(?:splatrendermode:|postshot\.anti_aliasing ?=) ?(\w+)")
    if mode == "2dgs":
        gaussians = replace(gaussians, scales=gaussians.scales * np.array([1, 1, 0], np.float32))
    elif mode in ("mip", "1"):
        usual = BRUSH_FILTER if last("exported from brush.*") else DILATION
        variance = float(last(r"filter variance: (\d\d?(?:\.\d+)?)") or usual)
        gaussians = replace(gaussians, antialiasing=variance)
    up = last("vertical axis: ?([+-]?[xyz])")
    # Brush writes a bare y, and takes it for COLMAP's, which points down.
    return replace(gaussians, up="-y" if up == "y" else up.lstrip("+") or None)


def _comments(gaussians: Gaussians) -> list[str]:
    comments = []
    if gaussians.antialiasing is not None:
        comments += ["SplatRenderMode: mip", f"Filter variance: {gaussians.antialiasing:.6f}"]
    if gaussians.up:
        comments.append(f"Vertical Axis: {'+y' if gaussians.up == 'y' else gaussians.up}")
    return [f"comment {comment}" for comment in comments]
