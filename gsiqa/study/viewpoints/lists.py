"""Lists of views that users give, and the rule that holds views out when they give none."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from gsiqa.datasets.columns import one_spelling
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.file_names import FileNames, plain_name
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.read import read_table
from gsiqa.splat.camera_files import CameraSet

EVERY = 8
_NAME_HEADERS = ("name", "viewpoint", "imgname", "imagename", "image", "filename", "file", "path")


def read_views(path: Path, cameras: CameraSet) -> pd.DataFrame:
    """`name` and `view` from a table, or from bare names, one to a line."""
    listed = read_table(path, [*_NAME_HEADERS, "view"])
    cells = listed.cells
    headers = {simplified(header): header for header in cells}
    if named := [headers[header] for header in _NAME_HEADERS if header in headers]:
        listed.require_rows()
        names = cells[named[0]]
    elif len(headers) == 1:
        first_row = cells.index[0] - 1 if len(cells) else 1
        names = pd.concat([pd.Series(cells.columns, [first_row]), cells.iloc[:, 0]])
    else:
        raise GsiqaError(f"{path} has no name column among: {', '.join(cells)}.")
    views = one_spelling("view", cells[headers["view"]]) if "view" in headers else ""
    table = pd.DataFrame({"name": _resolved(path, names, cameras), "view": views})
    return table.drop_duplicates("name")


def held_out(
    cameras: CameraSet, listed: Path | None = None, every: int | None = None
) -> tuple[frozenset[str], list[str]]:
    """The views that the splat was not trained on, and a word on how they were found."""
    names = sorted(cameras.cameras)
    if listed:
        held = frozenset(read_views(listed, cameras)["name"])
        if len(held) == len(names):
            raise GsiqaError(f"{listed} holds out every camera, which leaves none for training.")
        return held, [f"Held out: the {len(held)} views of {listed}."]
    if every is None:
        tests = frozenset(name for name in names if name.startswith("test/"))
        if cameras.held_out == frozenset():
            return frozenset(), [f"No view is held out, by {cameras.split_by}."]
        if 0 < len(held := cameras.held_out or tests) < len(names):
            return held, [f"Held out: {len(held)} test views, by {cameras.split_by}."]
    step = EVERY if every is None else every
    if step == 0 or len(names) == 1:
        return frozenset(), ["No view is held out."]
    if step == 1:
        raise GsiqaError("--every 1 holds out every camera. --every 0 holds out none.")
    held = frozenset(names[::step])
    notes = [f"Held out: one view in {step} by name, from the first ({len(held)} views)."]
    unknown = cameras.path.name == "cameras.json" and not cameras.trained_with
    if unknown and set(list(cameras.cameras)[: len(held)]) != held:
        notes.append(
            "3DGS lists its test cameras first, and this file does not begin with these. If the "
            "run had no --eval, it was trained on them too: give --every 0."
        )
    return held, notes


def _resolved(path: Path, names: pd.Series, cameras: CameraSet) -> pd.Series:
    """Each name's camera, whatever its extension, letter case or leading folders."""
    known, numbered = FileNames(cameras.cameras, folders=True), defaultdict(list)
    for camera in cameras.cameras:
        # Spreadsheets turn 00001 into 1.
        if (number := camera.rpartition("/")[2]).isdecimal():
            numbered[number.lstrip("0")].append(camera)
    found, problems = {}, []
    for row, name in names.items():
        fits = known.closest(name) or numbered[plain_name(name).lstrip("0")] * bool(name)
        if len(fits) == 1:
            found[row] = fits[0]
        else:
            problems.append(f"row {row}: {name!r} fits {' and '.join(fits[:3]) or 'none'}")
    if problems:
        raise GsiqaError(
            listing(f"{path}: names that are not one camera of {cameras.path}", problems)
        )
    return pd.Series(found, dtype=str)
