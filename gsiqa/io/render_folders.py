"""What the 3DGS tools call their folders of renders, and what the names above one mean."""

import re
from pathlib import Path

VIEWS = frozendict(train="train", test="novel", val="novel")
"""The tools' names for their splits, as values of the `view` column."""

_REFERENCES = frozendict(
    {
        "renders": "gt",  # gaussian-splatting, and forks such as 2DGS and HAC
        r"test_preds_(-?\d+)": r"gt_\1",  # Mip-Splatting
        "rgb": "gt-rgb",  # nerfstudio
        "color": "gt-color",  # nerfbaselines
    }
)
_PREDICTIONS = re.compile(r"predictions-\d+(?:-(\w+))?(?:\.tar\.gz)?")
"""nerfbaselines' archives, or their folders. The group is the split, if it is not `test`."""


def references_of(renders: Path) -> Path | None:
    """Where the references belong, if this is a tool's name for a folder of renders."""
    for pattern, name in _REFERENCES.items():
        if match := re.fullmatch(pattern, renders.name):
            return renders.with_name(match.expand(name))
    return None


def split_of(renders: Path) -> str:
    """`train`, `test`, `val`, 2DGS's `traj`, or nothing."""
    folder, above = renders.parent, renders.parent.parent
    if references_of(renders) is None:
        return ""
    if match := _PREDICTIONS.fullmatch(folder.name):
        return match[1] or "test"
    if folder.name not in VIEWS:
        return above.name if above.name in VIEWS or is_iteration(folder) else ""
    # A lone folder called `train` is as likely the scene of that name.
    is_lone = renders.name == "renders" and not any((above / n).is_dir() for n in ("test", "val"))
    return "" if is_lone else folder.name


def run_of(renders: Path) -> Path:
    """The folder that the tool was told to write to. Also for a folder of side-by-side files."""
    folder = renders.parent
    if is_iteration(folder):
        return folder.parent.parent
    if _PREDICTIONS.fullmatch(folder.name) or (renders.name == "rgb" and folder.name in VIEWS):
        return folder.parent
    return folder if references_of(renders) or renders.name.startswith("eval_step_") else renders


def is_iteration(folder: Path) -> bool:
    """Such as `test/ours_30000`."""
    return folder.name.startswith("ours_") and folder.parent.name in (*VIEWS, "traj")
