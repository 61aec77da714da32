"""Sets of renders, paired with references by name and never by position."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.file_names import FileNames
from gsiqa.io.suffixes import MEDIA_SUFFIXES, UNDECODED_SUFFIXES
from gsiqa.media.stimulus import Stimulus
from gsiqa.splat.paths import is_splat


class NoRenders(GsiqaError):
    """A folder of renders is empty."""


@dataclass(frozen=True)
class RenderSet:
    """Renders whose mean means something: of one model, and of one kind of view."""

    name: Path
    stimuli: Mapping[Path, Stimulus]
    """By the path that names each to the user."""
    view: str = ""
    fault: str = ""
    """Why a folder has no stimuli. It gets a row all the same, so that no scene goes missing."""
    run: Path | None = None
    """The folder that a tool was told to write to."""
    iteration: int | None = None
    variant: str = ""
    """Tells a run's sets of one iteration apart, as Mip-Splatting's scales do."""


def walk(root: Path, seen: frozenset[Path] = frozenset()) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files' names. Links are followed, and hidden entries are left out.

    An unpacked SOG counts as a file, so that its textures are not taken for renders.
    """
    if (real := root.resolve()) in seen:
        return
    try:
        with os.scandir(root) as scan:
            is_folder = {entry.name: entry.is_dir() for entry in scan if entry.name[0] != "."}
    except OSError as error:
        raise GsiqaError(f"Cannot read {root}: {error.strerror}.") from error
    is_folder = {name: isdir and not is_splat(root / name) for name, isdir in is_folder.items()}
    names = natsorted(is_folder)
    yield root, [name for name in names if not is_folder[name]]
    for name in filter(is_folder.get, names):
        yield from walk(root / name, seen | {real})


def media_in(root: Path, suffixes: tuple[str, ...] = MEDIA_SUFFIXES) -> list[Path]:
    """Every image and video below `root`, also those that cannot be decoded."""
    files = ((folder, name) for folder, names in walk(root) for name in names)
    return [folder / name for folder, name in files if name.lower().endswith(suffixes)]


def by_name(root: Path, suffixes: tuple[str, ...] = MEDIA_SUFFIXES) -> dict[str, Path]:
    return {file.relative_to(root).as_posix(): file for file in media_in(root, suffixes)}


def paired(renders: Path, references: Path) -> dict[Path, Stimulus]:
    """Either folder may lie inside the other."""
    own, others = _outside(renders, references), _outside(references, renders)
    if not own:
        raise no_renders(renders)
    where = f"Cannot pair {renders} with {references}"
    # A PNG is paired before the EXR or camera raw that was saved beside it.
    pairs = FileNames(filter(_is_decoded, others)).pair(filter(_is_decoded, own), where)
    free = others.keys() - pairs.values()
    pairs |= FileNames(free).pair((name for name in own if name not in pairs), where)
    free, rendered = free - set(pairs.values()), FileNames(own)
    faults = {
        f"Renders with no reference in {references}": [
            own[name] for name in own if name not in pairs and _is_decoded(name)
        ],
        f"References with no render in {renders}": [
            others[name]
            for name in others
            if name in free and (_is_decoded(name) or not rendered.closest(name))
        ],
    }
    if found := [listing(title, list(map(str, files))) for title, files in faults.items() if files]:
        raise GsiqaError("\n".join(found))
    # What is left cannot be decoded, and its row will say so. Arrays are mostly depths or poses,
    # but a whole scene of them on both sides is one of renders.
    scenes = {name.split("/")[0] for name in own}
    for name, file in by_name(renders, (".npy",)).items():
        if "/" in name and name.split("/")[0] not in scenes and (references / name).exists():
            own[name] = file
    return {
        file: Stimulus(file, others[pairs[name]] if name in pairs else file)
        for name, file in own.items()
    }


def no_renders(folder: Path) -> NoRenders:
    return NoRenders(f"{folder} has no images or videos.")


def _is_decoded(name: str) -> bool:
    return not name.lower().endswith(UNDECODED_SUFFIXES)


def _outside(root: Path, other: Path) -> dict[str, Path]:
    if other == root or not other.is_relative_to(root):
        return by_name(root)
    return {name: file for name, file in by_name(root).items() if not file.is_relative_to(other)}
