"""What may be a scene, and is in none of the sets that were found."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from gsiqa.io.render_folders import VIEWS, is_iteration, references_of
from gsiqa.io.suffixes import MEDIA_SUFFIXES
from gsiqa.runtime.progress import say
from gsiqa.scoring.renders.sets import RenderSet

RUN_FILES = frozenset({"cfg_args", "cfg.yml", "nb-info.json"})
"""gaussian-splatting's, gsplat's and nerfbaselines'."""


def missing_scenes(runs: set[Path], folders: Mapping[Path, list[str]]) -> Iterator[RenderSet]:
    """Within a run, other pictures are depth maps and the like. Beside it they may be a scene."""
    above = {folder for run in runs for folder in run.parents}
    faults: dict[Path, str] = {}
    bare: set[Path] = set()
    for folder, names in folders.items():
        pictures = [name for name in names if name.lower().endswith(MEDIA_SUFFIXES)]
        if not runs.isdisjoint((folder, *folder.parents)):
            if _lacks_renders(folder):
                faults[folder.parent] = "It has references, but no renders."
        elif folder in above:
            if pictures:
                more = f" and {len(pictures) - 3:,} more" * (len(pictures) > 3)
                say(f"Left out, as part of no run: {', '.join(pictures[:3])}{more} in {folder}.")
        elif not bare.isdisjoint(folder.parents):
            continue
        elif not RUN_FILES.isdisjoint(names) or folder / "point_cloud" in folders:
            bare.add(folder)
            faults[folder] = "It holds a run, but no renders."
        elif pictures:
            top = next(each for each in (folder, *folder.parents) if each.parent in above)
            unknown = "Its pictures are in no tool's layout. Score it alone, with --reference."
            faults.setdefault(top, unknown)
    for folder, fault in faults.items():
        run = next((each for each in (folder, *folder.parents) if each in runs | bare), None)
        yield RenderSet(
            folder,
            {},
            VIEWS.get(folder.parent.name, "") if run != folder and run else "",
            fault,
            run,
        )


def _lacks_renders(folder: Path) -> bool:
    if not (is_iteration(folder.parent) and re.fullmatch(r"gt(_-?\d+)?", folder.name)):
        return False
    return folder not in map(references_of, folder.parent.iterdir())
