"""The sets of renders in the folders that the 3DGS tools write."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from gsiqa.io.render_folders import VIEWS, is_iteration, references_of, run_of, split_of
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.media.side_by_side import SideBySide
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.progress import say
from gsiqa.scoring.renders.missing import missing_scenes
from gsiqa.scoring.renders.selection import Selection
from gsiqa.scoring.renders.sets import NoRenders, RenderSet, media_in, paired, walk

_ARCHIVE = re.compile(r"predictions(-.+)?\.tar\.gz")
"""nerfbaselines'."""
_HALVES = re.compile(r"((?:val|compress)_step\d+|eval_img)_\d+\.(?:png|jpg)")
"""gsplat's and `ns-eval`'s pictures. The group names their set."""
_HALVES_2DGS = re.compile(r"(val)_\d{4,}\.png")
_STEP = re.compile(r"(?:^ours_|_step_?|^predictions-)(\d{1,12})")
_LICHTFELD = re.compile(r"eval_step_\d+")

type OpenArchive = Callable[[Path], RenderSet]
type Found = tuple[RenderSet, Callable[[], Mapping[Path, Stimulus]]]
"""A set without its stimuli, and what pairs or unpacks them once it is chosen."""


def tool_sets(root: Path, open_archive: OpenArchive, selection: Selection) -> list[RenderSet]:
    """The sets below `root` that one of the tools wrote, and what may be missing beside them."""
    folders = dict(walk(root))
    sets, flights, loaders = [], [], {}
    for folder, names in folders.items():
        found = list(_side_by_side_sets(folder, names))
        if folder != root and not found:
            is_flight = split_of(folder) == "traj"
            flights += [RenderSet(folder.parent, _alone(folder))] if is_flight else []
            found += [] if is_flight else _folder_set(folder)
        # An archive that was unpacked beside itself counts once.
        archives = [folder / name for name in names if _ARCHIVE.fullmatch(name)]
        found += [
            _archive(a, open_archive) for a in archives if a.with_name(a.name[:-7]) not in folders
        ]
        for each, load in found:
            marked = (up for up in folder.parents if "cfg_args" in folders.get(up, ()))
            # A run's own cfg_args may lie below that of an experiment.
            run = run_of(folder)
            run = run if "cfg_args" in folders.get(run, ()) else next(marked, run)
            sets.append(replace(each, run=run, iteration=_iteration(each.name, run)))
            loaders[each.name] = load
    if not sets:
        return flights
    for flight in flights:
        say(f"Left out: {flight.name} is a fly-through, and its gt/ is no reference.")
    runs = {each.run for each in sets if each.run}
    chosen = [_loaded(each, loaders, len(runs) > 1) for each in selection.chosen(sets, root)]
    return [*chosen, *missing_scenes(runs, folders)]


def _loaded(
    each: RenderSet, loaders: Mapping[Path, Callable[[], Mapping[Path, Stimulus]]], among_runs: bool
) -> RenderSet:
    """One run that was never rendered does not stop a tree of them."""
    if each.fault:
        return each
    try:
        stimuli = loaders[each.name]()
    except NoRenders as error:
        if not among_runs:
            raise
        return replace(each, fault=str(error))
    return replace(each, stimuli=stimuli, fault="" if stimuli else "It has no renders.")


def _iteration(name: Path, run: Path) -> int | None:
    steps = (_STEP.search(part) for part in name.parts[len(run.parts) :])
    return next((int(step[1]) for step in steps if step), None)


def side_by_side(file: Path) -> tuple[str, Stimulus] | None:
    """If the file holds both a reference and its render: its set's name, and the two."""
    folder = file.parent
    layout: SideBySide = "halves"
    if _LICHTFELD.fullmatch(folder.name) and file.name.lower().endswith(MEDIA_SUFFIXES):
        name, layout = "", "lichtfeld"
    elif match := _HALVES.fullmatch(file.name) or _from_2dgs_trainer(file):
        name = match[1]
    else:
        return None
    return name, Stimulus(file, file, side_by_side=layout)


def _from_2dgs_trainer(file: Path) -> re.Match[str] | None:
    """Anybody may call a picture val_0000.png, so it needs gsplat's other files around it."""
    if not (match := _HALVES_2DGS.fullmatch(file.name)):
        return None
    run = file.parent.parent
    in_run = file.parent.name == "renders" and any((run / n).is_dir() for n in ("stats", "ckpts"))
    return match if in_run or any(file.parent.glob(f"{file.stem}_normal_*.png")) else None


def _side_by_side_sets(folder: Path, names: list[str]) -> Iterator[Found]:
    sets: dict[str, dict[Path, Stimulus]] = {}
    for name, stimulus in filter(None, (side_by_side(folder / name) for name in names)):
        sets.setdefault(name, {})[stimulus.path] = stimulus
    for name, stimuli in sets.items():
        variant = "compress" if name.startswith("compress") else ""
        yield RenderSet(folder / name, {}, "novel", variant=variant), stimuli.copy


def _archive(path: Path, open_archive: OpenArchive) -> Found:
    split = split_of(path / "color")
    found = RenderSet(path, {}, VIEWS.get(split, ""), variant="val" * (split == "val"))
    return found, lambda: open_archive(path).stimuli


def _folder_set(folder: Path) -> Iterator[Found]:
    """If `folder` is one of renders."""
    if (references := references_of(folder)) is None:
        return
    # Mip-Splatting keeps several scales side by side.
    is_scale, split = folder.name.startswith("test_preds"), split_of(folder)
    variant = folder.name if is_scale else "val" * (split == "val")
    found = RenderSet(
        folder if is_scale else folder.parent, {}, VIEWS.get(split, ""), variant=variant
    )

    def pairs() -> dict[Path, Stimulus]:
        if split == "test" and is_iteration(folder.parent) and not media_in(folder.parent):
            raise NoRenders(
                f"{found.name} is empty: without --eval, gaussian-splatting holds no views out. "
                f"For the training views alone, score {run_of(folder) / 'train'}."
            )
        return paired(folder, references)

    if references.is_dir():
        yield found, pairs
    elif run_of(folder) != folder.parent:
        yield found, lambda: _alone(folder)


def _alone(folder: Path) -> dict[Path, Stimulus]:
    return {file: Stimulus(file) for file in media_in(folder)}
