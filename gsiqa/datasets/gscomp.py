"""`data=gscomp`: GScomp-QA (Martin, Rodrigues, Ascenso and Queluz), as its repository has it."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

import pandas as pd

from gsiqa.datasets.locate import Locator
from gsiqa.datasets.table import build_manifest, existing_folder
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.roles import Roles
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind

VIDEOS, SCENES = 305, 13
UNCOMPRESSED = ("3dgs", "scaffold")
_HEADERS = frozendict(path=("sequenceB",), reference=("sequenceA",), mos=("DMOS",))
_NAME = r"^stimuli/(?P<method>[^/]+)/(?P<scene>[^_/]+)_[^/]+_(?P<level>[hml]q)\.\w+$"


def load(wanted: Kind, /, root: str) -> Manifest:
    """Each compressed video, with the uncompressed one that viewers saw beside it.

    The authors' DMOS is 5 for no loss, so higher is better.
    """
    folder = existing_folder(root)
    source, roles = folder / "dmos.xlsx", Roles(_HEADERS, {}, "")
    table = read_table(source, roles.known_headers(), sheet="dmos")
    headers = roles.match(table)
    if lacking := [_HEADERS[role][0] for role in _HEADERS if role not in headers]:
        raise GsiqaError(f"{source} is not GScomp-QA's: it has no {' or '.join(lacking)} column.")
    cells = pd.DataFrame({role: table.cells[header] for role, header in headers.items()})
    for column in ("path", "reference"):
        cells[column] = cells[column].map(_in_repository)
    # Thirteen rows set the two uncompressed models against each other.
    cells = cells[~cells["path"].map(lambda path: Path(path).parent.name).isin(UNCOMPRESSED)]
    told = cells["path"].str.extract(_NAME)
    if len(odd := cells["path"][told["scene"].isna()]):
        title = f"{source}: names that are not CODEC/SCENE_CODEC_LEVEL.mp4"
        raise GsiqaError(listing(title, [f"row {row}: {path}" for row, path in odd.items()]))
    manifest = build_manifest("GScomp-QA", source, cells.join(told), Locator(folder), True)
    notes = (
        f"Found, with the authors' counts in brackets: {len(manifest):,} videos ({VIDEOS}), "
        f"{manifest.rows['scene'].nunique()} scenes ({SCENES}).",
        "The label is the authors' DMOS, in which higher is better.",
    )
    return replace(manifest, notes=notes)


def _in_repository(path: str) -> str:
    """The sheet says `movies/` for `stimuli/`."""
    return "/".join(["stimuli", *PurePosixPath(path).parts[-2:]]) if path else ""
