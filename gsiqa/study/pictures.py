"""Find the picture of each view in a folder that another tool wrote."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from natsort import natsorted

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.suffixes import IMAGE_SUFFIXES
from gsiqa.splat.camera_files import plain_name

_NUMBERED = "ours_*/renders"


def named_pictures(folder: Path, names: Sequence[str]) -> list[Path]:
    """The one picture below the folder that is named after each view."""
    if not folder.is_dir():
        raise GsiqaError(f"{folder} is not a folder.")
    by_stem = defaultdict(list)
    for path in _pictures(folder, "**/*"):
        by_stem[plain_name(path.name)].append(path)
    found, problems = [], []
    for name in names:
        candidates = by_stem[name.rpartition("/")[2]]
        fits = [p for p in candidates if f"/{plain_name(p.as_posix())}".endswith(f"/{name}")]
        if len(fits) != 1:
            problems.append(f"{name}: {', '.join(map(str, fits[:3])) or 'none'}")
        found += fits
    if problems:
        raise GsiqaError(listing(f"{folder}: views without exactly one picture", problems))
    return found


def renders_of(folder: Path, names: Sequence[str], splits: Mapping[str, list[str]]) -> list[Path]:
    """By their place in each split where the folder is laid out as 3DGS does it, else by name."""
    if not splits or not any(folder.glob(f"t*/{_NUMBERED}")):
        known = {*names, *(name for split in splits.values() for name in split)}
        if "00000" not in known and _pictures(folder, "**/00000.*"):
            raise GsiqaError(
                f"{folder} holds renders that are numbered, not named after their cameras. Give "
                "the run's folder, which holds train/ and test/."
            )
        return named_pictures(folder, names)
    found: dict[str, Path] = {}
    for split, members in splits.items():
        if set(members).isdisjoint(names):
            continue
        iterations = natsorted(folder.glob(f"{split}/{_NUMBERED}"))
        files = _pictures(iterations[-1], "*") if iterations else []
        if len(files) != len(members):
            raise GsiqaError(
                f"{folder / split} holds {len(files)} renders, and the scene has {len(members)} "
                f"{split} cameras. Were the same views held out, and both splits rendered?"
            )
        found |= dict(zip(members, files, strict=True))
    return [found[name] for name in names]


def _pictures(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.glob(pattern))
    return [p for p in paths if p.suffix.lower() in IMAGE_SUFFIXES and not p.name.startswith(".")]
