"""glTF with `KHR_gaussian_splatting`, brought into the axes of a PLY."""

from pathlib import Path
from typing import Any

import numpy as np

from gsiqa.splat.formats import spz
from gsiqa.splat.formats.gltf_container import Gltf
from gsiqa.splat.gaussians import Gaussians, check_count
from gsiqa.splat.transform import transformed

EXTENSION = "KHR_gaussian_splatting"
AS_SPZ = f"{EXTENSION}_compression_spz_2"
TO_PLY_AXES = np.diag([-1.0, -1, 1, 1])
_UNDERSTOOD = (EXTENSION, AS_SPZ, "KHR_mesh_quantization", "KHR_materials_unlit")
_DRAWN = frozendict(kernel="ellipse", colorSpace="srgb_rec709_display", projection="perspective")


def read(path: Path) -> Gaussians:
    gltf = Gltf(path)
    if unknown := [e for e in gltf.fields.get("extensionsRequired", ()) if e not in _UNDERSTOOD]:
        raise ValueError(f"it needs the extension {unknown[0]}, which is not read")
    placed = [
        (primitive, TO_PLY_AXES @ matrix)
        for mesh, matrix in gltf.placed_meshes()
        for primitive in mesh["primitives"]
        if EXTENSION in primitive.get("extensions", ())
    ]
    if not placed:
        raise ValueError(f"its scene holds no Gaussians of {EXTENSION}")
    parts: list[Gaussians] = []
    total = 0
    for primitive, matrix in placed:
        if not np.isfinite(matrix).all():
            raise ValueError("the transform of one of its nodes is not finite")
        parts.append(transformed(_primitive(gltf, primitive), matrix[:3, :3], matrix[:3, 3]))
        check_count(total := total + len(parts[-1]))
    return Gaussians.join(parts)


def _primitive(gltf: Gltf, primitive: dict[str, Any]) -> Gaussians:
    options, attributes = primitive["extensions"][EXTENSION], primitive["attributes"]
    for key, drawn in _DRAWN.items():
        if options.get(key, drawn) != drawn:
            raise ValueError(f"its {key} is {options[key]}, and only {drawn} is drawn")
    if packed := options.get("extensions", {}).get(AS_SPZ):
        return spz.decode(bytes(gltf.view(packed["bufferView"])))

    def values(name: str, width: int) -> np.ndarray:
        key = name if name == "POSITION" else f"{EXTENSION}:{name}"
        if key not in attributes:
            raise ValueError(f"it lacks the attribute {key}")
        array = gltf.array(attributes[key], width)
        if len(array) != gltf.item("accessors", attributes["POSITION"])["count"]:
            raise ValueError(f"its {key} are not as many as its positions")
        return array

    has = (f"{EXTENSION}:SH_DEGREE_{degree}_COEF_0" in attributes for degree in range(1, 5))
    degree = max((degree for degree, given in enumerate(has, 1) if given), default=0)
    names = [f"SH_DEGREE_{d}_COEF_{i}" for d in range(degree + 1) for i in range(2 * d + 1)]
    means, scales = values("POSITION", 3), values("SCALE", 3)
    gaussians = Gaussians(
        means=means,
        # Drafts of the extension stored logarithms.
        scales=np.exp(scales) if np.median(scales) < 0 else abs(scales),
        rotations=np.roll(values("ROTATION", 4), 1, axis=1),
        opacities=values("OPACITY", 1)[:, 0],
        harmonics=np.stack([values(name, 3) for name in names], axis=1),
    )
    if "indices" in primitive:
        return gaussians.take(gltf.array(primitive["indices"], 1)[:, 0])
    return gaussians
