"""Small files in the delivery formats, put together by their specifications."""

import base64
import gzip
import io
import json
import struct
import zipfile
from compression import zstd

import numpy as np
from PIL import Image

KHR = "KHR_gaussian_splatting"


def spz(version, count=1, degree=1, flags=0):
    """At (1, −2, 0.5), and turned by 90° about x."""
    position = b"".join(int(v * 4096).to_bytes(3, "little", signed=True) for v in (1, -2, 0.5))
    rotation = bytes([218, 128, 127]) if version == 2 else struct.pack("<I", 3 << 30 | 511 << 20)
    parts = [position, b"\x33", bytes([255, 0, 51]), bytes([160, 144, 128]), rotation]
    parts.append(bytes([128, 192, 64, *[128] * 5, 0]))
    header = struct.pack("<4sIIBBB", b"NGSP", version, count, degree, 12, flags)
    if version != 4:
        return gzip.compress(header + b"\0" + b"".join(parts), mtime=0)
    packed = list(map(zstd.compress, parts))
    table = b"".join(struct.pack("<QQ", len(a), len(b)) for a, b in zip(packed, parts, strict=True))
    return header + struct.pack("<BI12x", 6, 32) + table + b"".join(packed)


def webp(*pixels, width=2):
    rows = np.zeros((1, width, 4), np.uint8)
    rows[0, : len(pixels)] = pixels
    Image.fromarray(rows).save(file := io.BytesIO(), "WEBP", lossless=True, exact=True)
    return file.getvalue()


def sog_files(version, **changes):
    """Two Gaussians, of which the first is at (1, −2, 0) and turned by 90° about x."""
    logs = np.log([2, 3]).tolist()
    ramp = {"codebook": np.linspace(-1, 1, 256).tolist()}
    if version == 1:
        ramp = {"mins": [-1] * 4, "maxs": [1] * 4}
    means = {"mins": [0, -logs[1], 0], "maxs": [logs[0], 1, 1], "shape": [2, 3]}
    meta = {
        "means": means | {"files": ["means_l.webp", "means_u.webp"]},
        **{name: ramp | {"files": [f"{name}.webp"]} for name in ("scales", "sh0")},
        "quats": {"files": ["quats.webp"]},
        "shN": ramp | {"files": ["palette.webp", "labels.webp"]},
    } | ({} if version == 1 else {"version": version, "count": 2})
    quaternion = (192, 128, 128, 255) if version == 3 else (255, 128, 127, 252)
    return {
        "meta.json": json.dumps(meta | changes).encode(),
        "means_l.webp": webp((255, 0, 0, 255), (1, 2, 3, 255)),
        "means_u.webp": webp((255, 0, 0, 255), (4, 5, 6, 255)),
        "scales.webp": webp((255, 0, 51, 255), (0, 0, 0, 255)),
        "quats.webp": webp(quaternion, quaternion),
        "sh0.webp": webp((255, 0, 51, 255), (255, 0, 0, 0)),
        "palette.webp": webp(*[(0, 0, 0, 255)] * 4, (255, 51, 0, 255), (0, 0, 0, 255), width=192),
        "labels.webp": webp((1, 0, 0, 255), (0, 0, 0, 255)),
    }


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def gltf(splat, nodes=({"mesh": 0},), options=(), binary=True, **changes):
    """The attributes are interleaved, with opacities as normalised shorts."""
    count, columns = len(splat), {"POSITION": splat.means, f"{KHR}:SCALE": splat.scales}
    columns[f"{KHR}:ROTATION"] = splat.rotations[:, [1, 2, 3, 0]]
    for index in range(splat.harmonics.shape[1]):
        degree = int(index**0.5)
        columns[f"{KHR}:SH_DEGREE_{degree}_COEF_{index - degree**2}"] = splat.harmonics[:, index]
    floats, accessors, at = np.hstack(list(columns.values())), [], 0
    for width in (values.shape[1] for values in columns.values()):
        kind = {"componentType": 5126, "type": f"VEC{width}"}
        accessors.append({"bufferView": 0, "byteOffset": at, "count": count} | kind)
        at += 4 * width
    kind = {"componentType": 5123, "type": "SCALAR", "normalized": True}
    accessors.append({"bufferView": 1, "count": count} | kind)
    data = floats.tobytes() + np.rint(splat.opacities * 65535).astype("<u2").tobytes()
    primitive = {
        "mode": 0,
        "attributes": {name: place for place, name in enumerate([*columns, f"{KHR}:OPACITY"])},
        "extensions": {KHR: {"kernel": "ellipse"} | dict(options)},
    }
    fields = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": [
            {"buffer": 0, "byteLength": floats.nbytes, "byteStride": at},
            {"buffer": 0, "byteOffset": floats.nbytes, "byteLength": 2 * count},
        ],
        "buffers": [{} if binary else {"uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
    }
    text = json.dumps(fields | changes).encode()
    if not binary:
        return text
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data), b"BIN\0") + data


def ksplat(level, minor=1):
    """Three Gaussians: two in a full bucket, and one at (11, 8, 10) in a partial one."""
    header = struct.pack("<BB2xIIIIH14xff", 0, minor, 1, 1, 3, 3, level, -1, 254).ljust(4096, b"\0")
    buckets = struct.pack("<I6f", 1, 0, 0, 0, 10, 10, 10) if level else b""
    section = struct.pack(
        "<4IfH2xIIIIH", 3, 3, 2, 2 * bool(level), 4, 12, 1000, 0, bool(level), bool(level), 2
    )
    position = struct.pack("<3H", 1500, 0, 1000) if level else struct.pack("<3f", 11, 8, 10)
    shape = struct.pack("<7e" if level else "<7f", 1, 0.5, 0.25, 0, 1, 0, 0)
    higher = struct.pack(f"<24{'feB'[level]}", *(value + (level == 2) for value in range(24)))
    row = position + shape + bytes([255, 0, 51, 102]) + higher
    return header + section.ljust(1024, b"\0") + buckets + 3 * row
