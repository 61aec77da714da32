"""Find the picture of each view in a folder that another tool wrote."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from natsort import natsorted

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.file_names import FileNames
from gsiqa.io.render_folders import references_of
from gsiqa.io.suffixes import IMAGE_SUFFIXES, UNDECODED_SUFFIXES


def named_pictures(folder: Path, names: Sequence[str]) -> list[Path]:
    """The one picture below the folder that is named after each view."""
    if not folder.is_dir():
        raise GsiqaError(f"{folder} is not a folder.")
    return _by_name(folder, _pictures(folder, "**/*"), names)


def _by_name(folder: Path, files: Sequence[Path], names: Sequence[str]) -> list[Path]:
    known = FileNames((file.relative_to(folder).as_posix() for file in files), folders=True)
    fits = {name: known.closest(name) for name in names}
    if problems := [f"{n}: {', '.join(f[:3]) or 'none'}" for n, f in fits.items() if len(f) != 1]:
        raise GsiqaError(listing(f"{folder}: views without exactly one picture", problems))
    pairs = known.pair(names, folder)
    if taken := [f"{name}: {fits[name][0]}" for name in names if name not in pairs]:
        raise GsiqaError(listing(f"{folder}: views whose picture is another view's", taken))
    return [folder / pairs[name] for name in names]


def renders_of(folder: Path, names: Sequence[str], splits: Mapping[str, list[str]]) -> list[Path]:
    """By their place in each split where the folder is laid out as 3DGS does it, else by name."""
    if not any(_numbered(folder / split) for split in splits):
        known = {*names, *(name for split in splits.values() for name in split)}
        if "00000" not in known and _pictures(folder, "**/00000.*"):
            raise GsiqaError(
                f"{folder} holds renders that are numbered, not named after their cameras. Give "
                "the run's folder, which holds train/ and test/."
            )
        # Where a tool wrote references and depth maps under the same names, its renders are meant.
        of_tool = filter(_is_renders, sorted(folder.glob("**/*/")))
        renders = [file for each in of_tool for file in _pictures(each, "**/*")]
        return _by_name(folder, renders, names) if renders else named_pictures(folder, names)
    found: dict[str, Path] = {}
    for split, members in splits.items():
        if set(members).isdisjoint(names):
            continue
        latest = _numbered(folder / split)
        if len(latest) > 1:
            raise GsiqaError(f"{latest[0]} and {latest[1]} both hold renders. Move one away.")
        files = _pictures(latest[0], "*") if latest else []
        if len(files) != len(members):
            raise GsiqaError(
                f"{folder / split} holds {len(files)} renders, and the scene has {len(members)} "
                f"{split} cameras. Were the same views held out, and both splits rendered?"
            )
        found |= dict(zip(members, files, strict=True))
    return [found[name] for name in names]


def _numbered(split: Path) -> list[Path]:
    """The last iteration's folder of renders. Mip-Splatting has one for each scale."""
    folders = natsorted(filter(references_of, split.glob("ours_*/*/")))
    return [folder for folder in folders if folder.parent == folders[-1].parent]


def _is_renders(folder: Path) -> bool:
    return (references := references_of(folder)) is not None and references.is_dir()


def _pictures(folder: Path, pattern: str) -> list[Path]:
    """With those that cannot be decoded, where no other has their name, so that they are named."""
    paths = [path for path in sorted(folder.glob(pattern)) if not path.name.startswith(".")]
    decoded = {path.with_suffix("") for path in paths if path.suffix.lower() in IMAGE_SUFFIXES}
    return [
        path
        for path in paths
        if path.suffix.lower()
        in (IMAGE_SUFFIXES if path.with_suffix("") in decoded else UNDECODED_SUFFIXES)
    ]
