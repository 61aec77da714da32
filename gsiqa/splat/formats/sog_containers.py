"""A SOG as a zip file, as a folder, or as levels of detail, of which the finest is read."""

import json
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from gsiqa.splat.formats import sog
from gsiqa.splat.formats.limits import check_unpacked
from gsiqa.splat.gaussians import DILATION, Gaussians, check_count
from gsiqa.splat.paths import LOD_INDEX, SOG_INDEX, beside


class _Stretch(BaseModel):
    file: NonNegativeInt
    offset: NonNegativeInt
    count: NonNegativeInt


class _LodNode(BaseModel):
    children: list[_LodNode] = []
    lods: dict[int, _Stretch] = {}

    def finest(self) -> Iterator[_Stretch]:
        if 0 in self.lods:
            yield self.lods[0]
        for child in self.children:
            yield from child.finest()


class _LodMeta(BaseModel):
    filenames: list[str]
    tree: _LodNode
    environment: str | None = None
    model: str | None = None


def read(path: Path) -> Gaussians:
    return _read_levels(path) if path.name == LOD_INDEX else _read_one(path)


def _read_one(path: Path) -> Gaussians:
    if path.suffix.lower() == ".json":
        return sog.decode(path.read_bytes(), lambda name: beside(path, name).read_bytes())
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(each.file_size for each in archive.infolist()), path.stat().st_size)
        names = archive.namelist()
        # A folder that was zipped by hand has its files one level down.
        indices = [name for name in names if posixpath.basename(name) == SOG_INDEX]
        if len(indices) != 1:
            raise ValueError(f"it holds {len(indices)} files named {SOG_INDEX}, and not one")

        def load(name: str) -> bytes:
            if (member := posixpath.join(posixpath.dirname(indices[0]), name)) not in names:
                raise ValueError(f"its file {name[:80]} is missing")
            # With a size, since a member may unpack to more than it claims.
            with archive.open(member) as file:
                return file.read(archive.getinfo(member).file_size + 1)

        return sog.decode(load(SOG_INDEX), load)


def _read_levels(path: Path) -> Gaussians:
    fields = json.loads(path.read_bytes())
    if isinstance(fields, dict) and fields.get("version", 1) != 1:
        raise ValueError(f"its levels of detail are version {fields['version']}, and 1 is read")
    meta, by_file = _LodMeta.model_validate(fields), defaultdict(list)
    for stretch in meta.tree.finest():
        by_file[stretch.file].append(stretch)
    check_count(sum(stretch.count for stretches in by_file.values() for stretch in stretches))
    parts = []
    for file, stretches in sorted(by_file.items()):
        unit = _read_one(beside(path, meta.filenames[file]))
        used = np.zeros(len(unit), bool)
        for stretch in stretches:
            if stretch.offset + stretch.count > len(unit):
                raise ValueError(f"{meta.filenames[file]} holds fewer Gaussians than it lists")
            used[stretch.offset : stretch.offset + stretch.count] = True
        parts.append(unit if used.all() else unit.take(used))
    if meta.environment:
        parts.append(_read_one(beside(path, meta.environment)))
    whole = Gaussians.join(parts)
    return replace(whole, antialiasing=DILATION) if meta.model == "antialiased" else whole
