"""Seeded damage that reaches past a file's checksums, into its fields and numbers."""

import gzip
import io
import json
import math
import struct
import zipfile
from collections import deque

from tests.messy.test_fuzz import damaged
from tests.splat.delivered import zipped

NUMBERS = [0, 1, -1, 3, 255, 40_000_000, 2**31 - 1, 1e-40, 1e-9, 9e8, -9e8, 1e30, math.nan]
VALUES = [*NUMBERS, 2**64, 1e308, math.inf, None, True, "", ".", "\0", "\ud800", [], {}, [[]]]


def damage(content, rng):
    if content.startswith(b"PK") and rng.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        name = rng.choice([*files, *[next(iter(files))] * len(files)])
        return zipped(files | {name: damage(files[name], rng)})
    if content.startswith(b"\x1f\x8b") and rng.random() < 0.8:
        return gzip.compress(damage(gzip.decompress(content), rng), mtime=0)
    if content.startswith(b"glTF") and rng.random() < 0.6:
        (size,) = struct.unpack_from("<I", content, 12)
        text, rest = damage(content[20 : 20 + size], rng), content[20 + size :]
        sizes = struct.pack("<II", 20 + len(text) + len(rest), len(text))
        return content[:8] + sizes + b"JSON" + text + rest
    if content[:1] in (b"{", b"[") and content.isascii() and rng.random() < 0.8:
        text = json.dumps(_with_other_field(json.loads(content), rng)).encode()
        return b"[" * 300_000 + text + b"]" * 300_000 if rng.random() < 0.02 else text
    if not content.isascii() and rng.random() < 0.6:
        return _with_other_number(content, rng)
    return deque(damaged(content, 1 + rng.randrange(300)), maxlen=1)[0]


def _with_other_field(node, rng):
    if not node or not isinstance(node, dict | list):
        return rng.choice(NUMBERS if isinstance(node, int | float) and rng.randrange(3) else VALUES)
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    match rng.randrange(12):
        case 0:
            del node[key]
        case 1:
            node[key] = rng.choice(VALUES)
        case _:
            node[key] = _with_other_field(node[key], rng)
    return node


def _with_other_number(content, rng):
    """Near a byte that is in use, since some headers are mostly padding."""
    number = rng.choice(NUMBERS)
    kind = "<i" if isinstance(number, int) else rng.choice(["<f", "<f", "<d"])
    at = rng.choice([place for place, byte in enumerate(content) if byte])
    start = content.find(b"end_header\n") + 11 if content.startswith(b"ply") else 0
    at = max(0, at - (at - start) % 4)
    return content[:at] + struct.pack(kind, number) + content[at + struct.calcsize(kind) :]
