"""Sets of renders, paired with references by name and never by position."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from natsort import natsorted

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.manifest import Stimulus

VIEWS = {"train": "train", "test": "novel", "val": "novel"}
"""The tools' names for their splits, as values of the `view` column."""


@dataclass(frozen=True)
class RenderSet:
    """Renders whose mean means something: of one model, and of one kind of view."""

    name: Path
    stimuli: Mapping[Path, Stimulus]
    """By the path that names each to the user."""
    view: str = ""


def walk(root: Path, seen: frozenset[Path] = frozenset()) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its entries' names. Links are followed, and hidden entries are left out."""
    if (real := root.resolve()) in seen:
        return
    try:
        with os.scandir(root) as scan:
            entries = {entry.name: entry.is_dir() for entry in scan if entry.name[0] != "."}
    except OSError as error:
        raise GsiqaError(f"Cannot read {root}: {error.strerror}.") from error
    names = natsorted(entries)
    yield root, names
    for name in filter(entries.get, names):
        yield from walk(root / name, seen | {real})


def media_in(root: Path) -> list[Path]:
    """Every image and video below `root`."""
    return [
        folder / name
        for folder, names in walk(root)
        for name in names
        if name.lower().endswith(MEDIA_SUFFIXES) and not (folder / name).is_dir()
    ]


def by_name(files: Iterable[Path], root: Path) -> dict[str, Path]:
    """By the path below `root`, whatever its extension, letter case and Unicode form."""
    named: dict[str, Path] = {}
    for file in files:
        name = name_of(file.relative_to(root))
        if named.setdefault(name, file) != file:
            raise GsiqaError(f"{named[name]} and {file} have one name, so neither can be paired.")
    return named


def name_of(file: Path) -> str:
    return normalize("NFC", file.with_suffix("").as_posix()).casefold()


def paired(renders: Path, references: Path) -> dict[Path, Stimulus]:
    """Either folder may lie inside the other."""
    own, others = (
        by_name(_outside(media_in(root), other, root), root)
        for root, other in ((renders, references), (references, renders))
    )
    if not own:
        raise no_renders(renders)
    faults = {
        f"Renders with no reference in {references}": [own[n] for n in own if n not in others],
        f"References with no render in {renders}": [others[n] for n in others if n not in own],
    }
    if found := [listing(title, list(map(str, files))) for title, files in faults.items() if files]:
        raise GsiqaError("\n".join(found))
    return {file: Stimulus(file, others[name]) for name, file in own.items()}


def no_renders(folder: Path) -> GsiqaError:
    return GsiqaError(f"{folder} has no images or videos.")


def _outside(files: list[Path], other: Path, root: Path) -> list[Path]:
    if other == root or not other.is_relative_to(root):
        return files
    return [file for file in files if not file.is_relative_to(other)]
