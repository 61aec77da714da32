"""glTF 2.0, as JSON or as GLB: its nodes, and the arrays in its buffers."""

import base64
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from scipy.spatial.transform import Rotation

from gsiqa.splat.gaussians import check_count
from gsiqa.splat.paths import beside

_COMPONENTS = frozendict(
    {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
)
_WIDTHS = frozendict(SCALAR=1, VEC2=2, VEC3=3, VEC4=4)


class Gltf:
    def __init__(self, path: Path) -> None:
        self.path, content = path, memoryview(path.read_bytes())
        self._buffers: dict[int, memoryview] = {}
        self._embedded = content[:0]
        if content[:4] == b"glTF":
            version, length, size = struct.unpack_from("<3I", content, 4)
            if version != 2:
                raise ValueError(f"it is GLB version {version}, and version 2 is read")
            if length > len(content):
                raise ValueError(f"it is cut short: it holds {len(content):,} of {length:,} bytes")
            content, self._embedded = content[20 : 20 + size], content[28 + size : length]
        elif path.suffix.lower() == ".glb":
            raise ValueError("it is not a GLB file")
        self.fields: dict[str, Any] = json.loads(bytes(content))
        if not str(version := self.fields["asset"]["version"]).startswith("2."):
            raise ValueError(f"it is glTF version {version}, and version 2 is read")

    def item(self, kind: str, index: int) -> dict[str, Any]:
        if index not in range(len(items := self.fields.get(kind, ()))):
            raise ValueError(f"it refers to number {index} of its {len(items)} {kind}")
        return items[index]

    def placed_meshes(self) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        """Those of its scene, each with the matrix that takes it into the world."""
        if not (nodes := self.fields.get("nodes")):
            yield from ((mesh, np.eye(4)) for mesh in self.fields.get("meshes", ()))
            return
        if self.fields.get("scenes"):
            roots = self.item("scenes", self.fields.get("scene", 0)).get("nodes", ())
        else:
            children = {child for node in nodes for child in node.get("children", ())}
            roots = sorted(set(range(len(nodes))) - children)
        waiting, seen = [(root, np.eye(4)) for root in reversed(roots)], set()
        while waiting:
            index, above = waiting.pop()
            if index in seen:
                raise ValueError(f"its node {index} has two parents, or is its own ancestor")
            seen.add(index)
            matrix = above @ _matrix_of(node := self.item("nodes", index))
            if "mesh" in node:
                yield self.item("meshes", node["mesh"]), matrix
            waiting += ((child, matrix) for child in reversed(node.get("children", ())))

    def array(self, index: int, width: int) -> np.ndarray:
        accessor = self.item("accessors", index)
        if "sparse" in accessor or "bufferView" not in accessor:
            raise ValueError(f"its accessor {index} is sparse or has no data, which is not read")
        if _WIDTHS.get(accessor["type"]) != width:
            raise ValueError(f"its accessor {index} is {accessor['type']}, not {width} wide")
        check_count(count := accessor["count"])
        kind, start = (
            np.dtype(_COMPONENTS[accessor["componentType"]]),
            accessor.get("byteOffset", 0),
        )
        content, row = self.view(accessor["bufferView"]), width * kind.itemsize
        stride = self.item("bufferViews", accessor["bufferView"]).get("byteStride", row)
        if start < 0 or stride < row or start + (count - 1) * stride + row > len(content):
            raise ValueError(f"its accessor {index} does not fit its buffer")
        values = np.ndarray((count, width), kind, content, start, (stride, kind.itemsize))
        if accessor.get("normalized") and kind.kind != "f":
            return (values / np.float32(np.iinfo(kind).max)).clip(min=-1)
        return values

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if (number := view["buffer"]) not in self._buffers:
            self._buffers[number] = self._buffer(self.item("buffers", number).get("uri"))
        if not 0 <= start <= start + length <= len(self._buffers[number]):
            raise ValueError(f"its buffer {number} is cut short")
        return self._buffers[number][start : start + length]

    def _buffer(self, uri: str | None) -> memoryview:
        if uri is None:
            return self._embedded
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(uri.partition(",")[2]))
        return memoryview(beside(self.path, unquote(uri)).read_bytes())


def _matrix_of(node: dict[str, Any]) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    rotation = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
    matrix[:3, :3], matrix[:3, 3] = rotation * node.get("scale", 1), node.get("translation", 0)
    return matrix
