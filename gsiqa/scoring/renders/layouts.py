"""The sets of renders in the folders that the 3DGS tools write."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.io.render_folders import VIEWS, is_iteration, references_of, run_of, split_of
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.media.side_by_side import SideBySide
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.progress import say
from gsiqa.scoring.renders.missing import missing_scenes
from gsiqa.scoring.renders.sets import RenderSet, media_in, paired, walk

_ARCHIVE = re.compile(r"predictions(-.+)?\.tar\.gz")
"""nerfbaselines'."""
_HALVES = re.compile(r"((?:val|compress)_step\d+|eval_img)_\d+\.(?:png|jpg)")
"""gsplat's and `ns-eval`'s pictures. The group names their set."""
_HALVES_2DGS = re.compile(r"(val)_\d{4,}\.png")
_LICHTFELD = re.compile(r"eval_step_\d+")

type OpenArchive = Callable[[Path], RenderSet]


def tool_sets(root: Path, open_archive: OpenArchive) -> list[RenderSet]:
    """Every set below `root` that one of the tools wrote, and what may be missing beside them."""
    folders = dict(walk(root))
    sets, flights, runs = [], [], set()
    for folder, names in folders.items():
        found = list(_side_by_side_sets(folder, names))
        if folder != root and not found:
            is_flight = split_of(folder) == "traj"
            flights += [_without_references(folder, folder.parent, "")] if is_flight else []
            found += [] if is_flight else _folder_set(folder)
        # An archive that was unpacked beside itself counts once.
        archives = [folder / name for name in names if _ARCHIVE.fullmatch(name)]
        found += [open_archive(a) for a in archives if a.with_name(a.name[:-7]) not in folders]
        if found:
            sets += found
            marked = (each for each in folder.parents if "cfg_args" in folders.get(each, ()))
            runs.add(next(marked, run_of(folder)))
    if not sets:
        return flights
    for flight in flights:
        say(f"Left out: {flight.name} is a fly-through, and its gt/ is no reference.")
    return [*sets, *missing_scenes(runs, folders)]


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


def _side_by_side_sets(folder: Path, names: list[str]) -> Iterator[RenderSet]:
    sets: dict[str, dict[Path, Stimulus]] = {}
    for name, stimulus in filter(None, (side_by_side(folder / name) for name in names)):
        sets.setdefault(name, {})[stimulus.path] = stimulus
    return (RenderSet(folder / name, stimuli, "novel") for name, stimuli in sets.items())


def _folder_set(folder: Path) -> Iterator[RenderSet]:
    """If `folder` is one of renders."""
    if (references := references_of(folder)) is None:
        return
    # Mip-Splatting keeps several scales side by side.
    name = folder if folder.name.startswith("test_preds") else folder.parent
    split = split_of(folder)
    if references.is_dir():
        if split == "test" and is_iteration(folder.parent) and not media_in(folder.parent):
            raise GsiqaError(
                f"{name} is empty: without --eval, gaussian-splatting holds no views out. "
                f"For the training views alone, score {run_of(folder) / 'train'}."
            )
        yield RenderSet(name, paired(folder, references), VIEWS.get(split, ""))
    elif run_of(folder) != folder.parent:
        yield _without_references(folder, name, VIEWS.get(split, ""))


def _without_references(folder: Path, name: Path, view: str) -> RenderSet:
    alone = {file: Stimulus(file) for file in media_in(folder)}
    return RenderSet(name, alone, view, "" if alone else "It has no renders.")
