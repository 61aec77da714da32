"""From the paths that a user gives to the sets of renders that they mean."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gsiqa.errors import GsiqaError, path_suggestion
from gsiqa.io.file_names import FileNames
from gsiqa.io.render_folders import VIEWS, references_of, split_of
from gsiqa.media.sources import kind_of
from gsiqa.media.stimulus import Stimulus
from gsiqa.scoring.renders.archive import archived_set
from gsiqa.scoring.renders.layouts import OpenArchive, side_by_side, tool_sets
from gsiqa.scoring.renders.selection import Selection
from gsiqa.scoring.renders.sets import RenderSet, by_name, media_in, no_renders, paired, walk
from gsiqa.scoring.renders.splats import paired_splats, splats_in
from gsiqa.splat.paths import is_splat


@contextmanager
def found_renders(
    paths: Sequence[Path],
    reference: Path | None,
    video: bool,
    selection: Selection,
) -> Iterator[list[RenderSet]]:
    """With absolute paths. `video` takes each folder that is given for the frames of one video."""
    if not paths:
        raise GsiqaError("Name the renders to score.")
    given = list(dict.fromkeys(map(existing, paths)))
    reference = reference and existing(reference)
    whole = dict.fromkeys(path for path in given if _is_one_stimulus(path, reference, video))
    with ExitStack() as stack:

        def open_archive(archive: Path) -> RenderSet:
            return stack.enter_context(archived_set(archive))

        sets = list(_by_folder(named_outright(list(whole), reference, video)))
        for path in (path for path in given if path not in whole):
            sets += _sets_under(path, reference, open_archive, selection)
        yield sets


def _is_one_stimulus(path: Path, reference: Path | None, video: bool) -> bool:
    if not path.is_dir():
        return not path.name.lower().endswith((".tar.gz", ".tgz"))
    if is_splat(path) or (reference and is_splat(reference)):
        return is_splat(path)
    against_video = reference is not None and reference.is_file() and kind_of(reference) == "video"
    return video or (against_video and all(kind_of(file) == "image" for file in media_in(path)))


def named_outright(paths: list[Path], reference: Path | None, video: bool) -> dict[Path, Stimulus]:
    if reference is None:
        return {path: both[1] if (both := side_by_side(path)) else Stimulus(path) for path in paths}
    if video or not paths or not reference.is_dir() or is_splat(reference):
        return {path: Stimulus(path, reference) for path in paths}
    if all(map(is_splat, paths)):
        return paired_splats({path: path.parent for path in paths}, reference)
    files = by_name(reference)
    names, pairs = FileNames(files), {}
    only_frames = all(kind_of(file) == "image" for file in files.values())
    for path in paths:
        if kind_of(path) == "video" and only_frames and not is_splat(path):
            pairs[path] = Stimulus(path, reference)
        elif name := names.find(path.name, reference):
            pairs[path] = Stimulus(path, files[name])
        else:
            raise GsiqaError(f"{reference} has no reference with the name of {path}.")
    return pairs


def _sets_under(
    path: Path, reference: Path | None, open_archive: OpenArchive, selection: Selection
) -> list[RenderSet]:
    if not path.is_dir():
        if reference:
            raise GsiqaError(f"{path} holds its own references, so it takes no other.")
        return [open_archive(path)]
    if reference and _compares_splats(path, reference):
        if splats := [splat for splat in splats_in(path) if not splat.is_relative_to(reference)]:
            return list(_by_folder(paired_splats(dict.fromkeys(splats, path), reference)))
        if is_splat(reference):
            raise GsiqaError(f"{reference} is a splat, and {path} holds none to compare with it.")
    if reference and reference.is_dir():
        try:
            return list(_by_folder(_against(path, reference)))
        except GsiqaError:
            if sets := _methods_against(path, reference):
                return sets
            raise
    if reference is None and (sets := tool_sets(path, open_archive, selection)):
        return sets
    if reference is None and (beside := references_of(path)) and split_of(path) != "traj":
        # If they do not pair, a scorer that needs references says that there are none.
        with suppress(GsiqaError):
            return list(_by_folder(paired(path, beside)))
    if not (files := [file for file in media_in(path) or splats_in(path) if file != reference]):
        raise no_renders(path)
    return list(_by_folder({file: Stimulus(file, reference) for file in files}))


def _compares_splats(folder: Path, reference: Path) -> bool:
    """Runs hold splats beside their renders, and then the renders are meant."""
    if is_splat(reference) or not reference.is_dir():
        return is_splat(reference)
    return bool(splats_in(reference)) and not (media_in(folder) and media_in(reference))


def _against(path: Path, reference: Path) -> dict[Path, Stimulus]:
    """A run that has one folder of renders stands for it, unless it pairs as a whole."""
    try:
        return paired(path, reference)
    except GsiqaError:
        renders = [folder for folder, _ in walk(path) if references_of(folder)]
        in_run = [f for f in renders if split_of(f) or f.with_name("info.json").exists()]
        if len(renders) != 1 or not in_run:
            raise
    return paired(renders[0], reference)


def _methods_against(path: Path, reference: Path) -> list[RenderSet]:
    """METHOD/SCENE/*.png against SCENE/*.png, and the like: each subfolder pairs on its own."""
    subfolders = (folder for folder, _ in walk(path) if folder.parent == path)
    methods = [f for f in subfolders if not reference.is_relative_to(f) and media_in(f)]
    scenes = {folder.name for folder, _ in walk(reference) if folder.parent == reference}
    if len(methods) < 2 or any(method.name in scenes for method in methods):
        return []
    pairs: dict[Path, Stimulus] = {}
    try:
        for method in methods:
            own = [folder for folder, _ in walk(method) if folder.parent == method]
            for folder in own if own and all(each.name in scenes for each in own) else [method]:
                pairs |= paired(folder, reference / folder.relative_to(method))
    except GsiqaError:
        if not pairs:
            return []
        raise
    return [replace(each, run=each.name) for each in _by_folder(pairs)]


def _by_folder(stimuli: Mapping[Path, Stimulus]) -> Iterator[RenderSet]:
    """So that no mean runs over `train/` and `test/`, or over two methods."""
    folders: dict[Path, dict[Path, Stimulus]] = {}
    for file, stimulus in stimuli.items():
        folders.setdefault(file.parent, {})[file] = stimulus
    # A lone folder called `train` is as likely the scene of that name.
    known = {folder for folder in folders if folder.name in VIEWS}
    for folder, own in folders.items():
        is_split = folder in known and any(o != folder and o.parent == folder.parent for o in known)
        yield RenderSet(folder, own, VIEWS.get(folder.name if is_split else split_of(folder), ""))


def existing(typed: Path) -> Path:
    path = Path(os.path.normpath(typed.expanduser().absolute()))
    if not path.exists():
        raise GsiqaError(f"{typed} does not exist.{path_suggestion(path)}")
    return path
