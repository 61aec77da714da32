"""From the paths that a user gives to the sets of renders that they mean."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gsiqa.errors import GsiqaError, path_suggestion
from gsiqa.manifest import Stimulus
from gsiqa.media.opener import is_splat, kind_of
from gsiqa.scoring.renders.archive import unpacked
from gsiqa.scoring.renders.layouts import SIDE_BY_SIDE, Unpack, archived_set, halves, tool_sets
from gsiqa.scoring.renders.sets import (
    VIEWS,
    RenderSet,
    by_name,
    media_in,
    name_of,
    no_renders,
    paired,
)


@contextmanager
def found_renders(
    paths: Sequence[Path], reference: Path | None, video: bool = False
) -> Iterator[list[RenderSet]]:
    """With absolute paths. `video` takes each folder that is given for the frames of one video."""
    if not paths:
        raise GsiqaError("Name the renders to score.")
    given = list(dict.fromkeys(map(_existing, paths)))
    reference = reference and _existing(reference)
    whole = [path for path in given if _is_one_stimulus(path, reference, video)]
    with ExitStack() as stack:

        def unpack(archive: Path) -> Path:
            return stack.enter_context(unpacked(archive))

        sets = list(_by_folder(_named_outright(whole, reference, video)))
        for path in (path for path in given if path not in whole):
            sets += _sets_under(path, reference, unpack)
        yield sets


def _is_one_stimulus(path: Path, reference: Path | None, video: bool) -> bool:
    if not path.is_dir():
        return not path.name.endswith(".tar.gz")
    against_video = reference is not None and reference.is_file() and kind_of(reference) == "video"
    return video or (against_video and all(kind_of(file) == "image" for file in media_in(path)))


def _named_outright(paths: list[Path], reference: Path | None, video: bool) -> dict[Path, Stimulus]:
    if reference is None:
        return {p: halves(p) if SIDE_BY_SIDE.fullmatch(p.name) else Stimulus(p) for p in paths}
    if video or not paths or not reference.is_dir():
        return {path: Stimulus(path, reference) for path in paths}
    references, pairs = by_name(media_in(reference), reference), {}
    only_frames = all(kind_of(file) == "image" for file in references.values())
    for path in paths:
        if kind_of(path) == "video" and only_frames and not is_splat(path):
            pairs[path] = Stimulus(path, reference)
        elif other := references.get(name_of(Path(path.name))):
            pairs[path] = Stimulus(path, other)
        else:
            raise GsiqaError(f"{reference} has no reference with the name of {path}.")
    return pairs


def _sets_under(path: Path, reference: Path | None, unpack: Unpack) -> list[RenderSet]:
    if not path.is_dir():
        if reference:
            raise GsiqaError(f"{path} holds its own references, so it takes no other.")
        return [archived_set(path, unpack)]
    if reference and reference.is_dir():
        return list(_by_folder(paired(path, reference)))
    if reference is None and (sets := tool_sets(path, unpack)):
        if empty := [each.name for each in sets if not each.stimuli]:
            raise no_renders(empty[0])
        return sets
    if not (files := [file for file in media_in(path) if file != reference]):
        raise no_renders(path)
    return list(_by_folder({file: Stimulus(file, reference) for file in files}))


def _by_folder(stimuli: Mapping[Path, Stimulus]) -> Iterator[RenderSet]:
    """So that no mean runs over `train/` and `test/`, or over two methods."""
    folders: dict[Path, dict[Path, Stimulus]] = {}
    for file, stimulus in stimuli.items():
        folders.setdefault(file.parent, {})[file] = stimulus
    # A lone folder called `train` is as likely the scene of that name.
    known = {folder for folder in folders if folder.name in VIEWS}
    for folder, own in folders.items():
        split = folder in known and any(o != folder and o.parent == folder.parent for o in known)
        yield RenderSet(folder, own, VIEWS[folder.name] if split else "")


def _existing(typed: Path) -> Path:
    path = Path(os.path.normpath(typed.expanduser().absolute()))
    if not path.exists():
        raise GsiqaError(f"{typed} does not exist.{path_suggestion(path)}")
    return path
