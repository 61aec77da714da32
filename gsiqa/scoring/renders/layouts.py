"""The output folders of gaussian-splatting, gsplat, nerfstudio and nerfbaselines."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.manifest import Stimulus
from gsiqa.media.halves import half_of
from gsiqa.scoring.renders.sets import VIEWS, RenderSet, media_in, paired, walk

SIDE_BY_SIDE = re.compile(r"((?:val|compress)_step\d+|eval_img)_\d+\.(?:png|jpg)")
"""gsplat's and `ns-eval`'s pictures. The group names their set."""
PREDICTIONS = re.compile(r"predictions-\d+(?:-(\w+))?(\.tar\.gz)?")
"""nerfbaselines' archives, or their folders. The first group is the split, if it is not `test`."""

type Unpack = Callable[[Path], Path]


def tool_sets(root: Path, unpack: Unpack) -> list[RenderSet]:
    """Every set below `root` that one of the tools wrote."""
    return [found for folder, names in walk(root) for found in _sets_in(folder, names, unpack)]


def archived_set(archive: Path, unpack: Unpack) -> RenderSet:
    folder = unpack(archive)
    try:
        pairs = paired(folder / "color", folder / "gt-color")
    except GsiqaError as error:
        raise GsiqaError(str(error).replace(str(folder), str(archive))) from None
    named = {archive / file.relative_to(folder): pair for file, pair in pairs.items()}
    return RenderSet(archive, named, _view_of_predictions(archive))


def _sets_in(folder: Path, names: list[str], unpack: Unpack) -> Iterator[RenderSet]:
    def has(*folders: str) -> bool:
        return all(name in names and (folder / name).is_dir() for name in folders)

    if has("renders", "gt"):
        # A scene may be called `train` too, so only the split's own place counts.
        split = folder.name if folder.name in VIEWS else folder.parent.name
        yield RenderSet(folder, _model_views(folder, split), VIEWS.get(split, ""))
    if has("rgb", "gt-rgb"):
        yield RenderSet(
            folder, paired(folder / "rgb", folder / "gt-rgb"), VIEWS.get(folder.name, "")
        )
    elif has("rgb") and folder.name in VIEWS:
        alone = {file: Stimulus(file) for file in media_in(folder / "rgb")}
        yield RenderSet(folder, alone, VIEWS[folder.name])
    if has("color", "gt-color"):
        pairs = paired(folder / "color", folder / "gt-color")
        yield RenderSet(folder, pairs, _view_of_predictions(folder))
    yield from _side_by_side(folder, names)
    for name in names:
        # An archive that was unpacked beside itself counts once.
        if PREDICTIONS.fullmatch(name) and name.endswith(".gz") and not has(name.split(".")[0]):
            yield archived_set(folder / name, unpack)


def _model_views(folder: Path, split: str) -> dict[Path, Stimulus]:
    if split == "test" and not media_in(folder):
        raise GsiqaError(
            f"{folder} is empty: without --eval, gaussian-splatting holds no views out. "
            f"For the training views alone, score {folder.parent.with_name('train')}."
        )
    return paired(folder / "renders", folder / "gt")


def _side_by_side(folder: Path, names: list[str]) -> Iterator[RenderSet]:
    sets: dict[str, dict[Path, Stimulus]] = {}
    for match in filter(None, map(SIDE_BY_SIDE.fullmatch, names)):
        sets.setdefault(match[1], {})[folder / match[0]] = halves(folder / match[0])
    return (RenderSet(folder / name, stimuli, "novel") for name, stimuli in sets.items())


def halves(file: Path) -> Stimulus:
    return Stimulus(half_of(file, "right"), half_of(file, "left"))


def _view_of_predictions(path: Path) -> str:
    match = PREDICTIONS.fullmatch(path.name)
    return VIEWS.get(match[1] or "test", "") if match else ""
