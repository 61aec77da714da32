"""`data=mugsqa`: MUGSQA (Chen, Jin, Cai, Li and Lin), as its README lays it out."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gsiqa.datasets.columns import read_columns
from gsiqa.datasets.locate import Locator
from gsiqa.datasets.table import build_manifest, existing_folder
from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.io.suffixes import VIDEO_SUFFIXES
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind

VIDEOS = frozendict(main=1970, additional=444)
_NAME = (
    r"^(?P<scene>.+?)_(?P<setting>\d+res_\d+views_[\d.]+distance)_(?P<method>.+)_(?P<start>\w+pc)$"
)


def load(wanted: Kind, /, root: str, part: str = "main") -> Manifest:
    """Each video of the main or the additional set, with its object's reference."""
    if part not in VIDEOS:
        raise unknown("data.part", part, VIDEOS)
    folder = existing_folder(root)
    source = folder / f"mos_{part}.xlsx"
    cells = read_columns(source, {}, None, None)
    if not (folder / part).is_dir():
        raise GsiqaError(f"{folder} has no {part}/. Unpack {part}.tar.gz there.")
    names = cells["path"].str.replace(r"^.*/|\.mp4$", "", regex=True)
    told = names.str.extract(_NAME)
    if len(odd := names[told["scene"].isna()]):
        title = f"{source}: names that are not OBJECT_480res_9views_5distance_METHOD_rndpc"
        raise GsiqaError(listing(title, [f"row {row}: {name}" for row, name in odd.items()]))
    cells = cells.assign(
        path=f"{part}/" + names + "/" + names + ".mp4",
        reference=_references(folder / "reference", told["scene"]),
        scene=told["scene"],
        method=told["method"],
        level=told["setting"] + "_" + told["start"],
        size_mb=[_megabytes(folder / part / name / f"{name}.ply") for name in names],
    )
    manifest = build_manifest(f"MUGSQA, {part} set", source, cells, Locator(folder))
    note = (
        f"Found {len(manifest):,} videos of {told['scene'].nunique()} objects; the authors count "
        f"{VIDEOS[part]:,} videos."
    )
    return replace(manifest, notes=(*manifest.notes, note))


def _references(folder: Path, objects: pd.Series) -> pd.Series | str:
    """Paired as by the authors' scripts: by what stands before the first underscore."""
    if not folder.is_dir():
        return ""
    found = defaultdict(list)
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() in VIDEO_SUFFIXES:
            found[file.stem.partition("_")[0]].append(f"{folder.name}/{file.name}")
    keys = objects.str.partition("_")[0]
    if unclear := [
        f"{k}: {', '.join(found[k]) or 'none'}" for k in keys.unique() if len(found[k]) != 1
    ]:
        raise GsiqaError(
            listing(f"{folder} must have one video for each of these objects", unclear)
        )
    return keys.map(lambda key: found[key][0])


def _megabytes(model: Path) -> str:
    return f"{model.stat().st_size / 1e6:.6f}" if model.is_file() else ""
