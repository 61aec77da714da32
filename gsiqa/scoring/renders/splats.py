"""Folders of splats, paired with their references by name, in whatever format."""

from collections.abc import Mapping
from pathlib import Path

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.file_names import FileNames
from gsiqa.media.stimulus import Stimulus
from gsiqa.scoring.renders.sets import walk
from gsiqa.splat import cfg_args
from gsiqa.splat.paths import is_splat, sog_index, splat_files, splat_name


def splats_in(root: Path) -> list[Path]:
    found = (
        folder / name
        for folder, names in walk(root)
        for name in names
        # A run's input.ply is the point cloud that it started from.
        if not (name == "input.ply" and cfg_args.NAME in names)
    )
    # A meta.json that walk lists is of another kind, and a checkpoint's first rank stands for all.
    splats = (path for path in found if is_splat(path) and path.suffix != ".json")
    return [path for path in splats if path.is_dir() or splat_files(path)[0] == path]


def paired_splats(splats: Mapping[Path, Path], reference: Path) -> dict[Path, Stimulus]:
    """Each splat comes with the folder that its name starts from. Several may share a reference."""
    if is_splat(reference):
        return {splat: Stimulus(splat, reference) for splat in splats}
    known = {_name(other, reference): other for other in splats_in(reference)}
    names = FileNames(known, folders=True)
    found = {splat: names.find(_name(splat, root), reference) for splat, root in splats.items()}
    if lonely := [str(splat) for splat, name in found.items() if name is None]:
        raise GsiqaError(listing(f"Splats with no reference of their name in {reference}", lonely))
    return {splat: Stimulus(splat, known[name]) for splat, name in found.items() if name}


def _name(splat: Path, root: Path) -> str:
    if sog_index(splat) == splat:
        return splat_name(splat)
    # With one ending in place of two, which stays apart from that of a plain PLY beside it.
    return splat.relative_to(root).as_posix().replace(".compressed.ply", ".PLY")
