"""The output folder of another codec that is built on the original 3DGS, such as HAC."""

from pathlib import Path

from gsiqa.datasets.codec_levels import CodecLevel
from gsiqa.errors import GsiqaError
from gsiqa.io.colours import colour_of
from gsiqa.splat.cfg_args import read_cfg_args
from gsiqa.splat.run_cameras import run_cameras
from gsiqa.study.folder import SceneRecord, splits_of

SPLITS = ("train", "test")
BITSTREAMS = "bitstreams"
"""What HAC's size is counted by."""


def run_of_level(given: Path, level: CodecLevel) -> Path:
    """HAC's scripts keep a scene's runs in folders that are named after their lambda."""
    runs = {} if is_run(given) else {p.name: p for p in given.glob("[0-9]*") if is_run(p)}
    if not runs:
        return given
    for name, run in runs.items():
        if list(level.values.values()) == [_number(name)] if level.values else name == level.name:
            return run
    raise GsiqaError(
        f"{given} holds the runs {', '.join(sorted(runs))}, and none is named after "
        f"{level.setting or level.name}. Give the folder of this level's run."
    )


def is_run(folder: Path) -> bool:
    return any(_is_rendered(folder, split) for split in SPLITS)


def rendered_views(run: Path, record: SceneRecord) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The scene's views that the run has renders of, as `train` or `novel`, and its splits.

    HAC and Scaffold-GS render their test views alone.
    """
    splits = _own_splits(run, record) or record.splits
    kinds = {
        name: "novel" if split == "test" else "train"
        for split, names in splits.items()
        if _is_rendered(run, split)
        for name in names
    }
    if not (views := {name: kinds[name] for name in record.views if name in kinds}):
        raise GsiqaError(
            f"{run} holds renders of none of the views of {record.scene}. Were the same views "
            "held out, and both splits rendered?"
        )
    return views, splits


def check_background(run: Path, record: SceneRecord) -> None:
    if not ((options := read_cfg_args(run)) and options.background):
        return
    theirs, ours = colour_of(options.background), colour_of(record.background)
    if theirs != ours and colour_of("white") in (theirs, ours):
        raise GsiqaError(
            f"By {options.path}, its renders are on {options.background}, and the references of "
            f"{record.scene} are on {record.background}. Build the study with --background "
            f"{options.background}."
        )


def _own_splits(run: Path, record: SceneRecord) -> dict[str, list[str]] | None:
    """A codec may have held out other views than the run that the study was built from."""
    if not (run / "cameras.json").is_file():
        return None
    found, _ = run_cameras(run / "cameras.json")
    if found.held_out is None or not found.cameras.keys() >= record.views.keys():
        return None
    return splits_of(list(found.cameras), found.held_out)


def _is_rendered(run: Path, split: str) -> bool:
    # Without --eval, 3DGS makes the folders for test views and leaves them empty.
    return any(run.glob(f"{split}/ours_*/*/*.*"))


def _number(name: str) -> float | None:
    try:
        return float(name)
    except ValueError:
        return None
