"""Which of a table's columns mean what, and the usual spellings of their values."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.io.tables.frames import TableSource
from gsiqa.io.tables.names import simplified, unify_spellings, words
from gsiqa.io.tables.read import TextTable, read_table
from gsiqa.io.tables.roles import Roles
from gsiqa.manifest import FURTHER

_MEDIA = ("image", "img", "video", "render", "distorted", "dist_img", "dis_img", "file")
HEADERS = {
    "path": (
        "path",
        *(f"{noun}_{end}" for end in ("path", "file", "filename") for noun in _MEDIA),
        *_MEDIA,
        *(f"{noun}_name" for noun in _MEDIA),
        "stimulus",
        "name",
        "id",
    ),
    "mos": ("mos", "mean_opinion_score", "overall_mos", "mos_overall", "mos_score"),
    "dmos": ("dmos",),
    "scene": ("scene", "scene_name", "scene_id", "content", "source", "src"),
    "reference": (
        *("reference", "reference_path", "reference_image", "reference_video"),
        *("ref", "ref_path", "ref_img", "ref_name", "gt", "gt_path", "ground_truth"),
    ),
    "method": ("method", "codec", "algorithm"),
    "subset": ("subset", "distortion_type"),
    "view": ("view", "view_type", "viewpoint_type"),
    "size_mb": ("size_mb",),
    "partition": ("partition",),
    "label_source": ("label_source",),
    "level": ("level", "distortion_level", "compression_level", "dl", "cl"),
    "geometry_level": ("geometry_level", "geometry_cl", "geo_level"),
    "color_level": ("color_level", "colour_level", "color_cl"),
    "parameter": ("parameter", "param"),
}
"""Each column's headers, the likeliest first."""
LOWER_IS_BETTER = "lower is better"
"""The `label_direction` of predictions whose `mos` column holds a DMOS."""

SPELLINGS = {
    "subset": {
        "geometry": ("geometry", "geometryonly", "geo", "geometric"),
        "color": ("color", "coloronly", "colour", "colouronly"),
        "mix": ("mix", "mixed", "both", "geometrycolormix", "geometrycolourmix"),
        "default": ("default",),
        "all": ("all",),
    },
    "view": {"train": ("train", "training"), "novel": ("novel", "test", "testing")},
    "partition": {
        "train": ("train", "training"),
        "val": ("val", "valid", "validation"),
        "test": ("test", "testing"),
    },
}


def read_columns(
    source: TableSource,
    named: Mapping[str, str | None],
    pattern: str | None,
    sheet: str | None,
    further: Sequence[str] = (),
) -> pd.DataFrame:
    """The table's text under our column names, indexed by row number."""
    chosen = {column: header for column, header in named.items() if header is not None}
    if kept := {"score", "error"} & set(further):
        raise GsiqaError(f"data.scores cannot take a column called {kept.pop()}. Rename it.")
    scores = {FURTHER + header: header for header in further}
    roles = Roles(HEADERS | dict.fromkeys(scores, ()), chosen | scores, "data.columns.")
    table = read_table(source, roles.known_headers(), sheet)
    headers = label_headers(table, roles)
    cells = pd.DataFrame({column: table.cells[header] for column, header in headers.items()})
    cells["path"] = cells["path"].str.replace("\\", "/")
    if pattern is not None:
        cells = cells.assign(**_from_pattern(table.path, cells["path"], pattern))
    if "mos" not in cells and "dmos" not in cells:
        raise roles.lacking(table, "mos or dmos", "mos")
    return cells


def label_headers(table: TextTable, roles: Roles) -> dict[str, str]:
    headers = roles.match(table)
    if "path" not in headers:
        raise roles.lacking(table, "file", "path")
    table.require_rows()
    return with_one_label(headers, roles.chosen)


def with_one_label(headers: Mapping[str, str], chosen: Container[str]) -> dict[str, str]:
    """Of a MOS and a DMOS, the MOS is the label unless the user says not. A column that is called
    DMOS stays one under either role."""
    found = dict(headers)
    mos, dmos = found.pop("mos", None), found.pop("dmos", None)
    if dmos and ("dmos" in chosen or not mos):
        found["dmos"] = dmos
    elif mos:
        found["dmos" if "dmos" in words(mos) else "mos"] = mos
    return found


def one_spelling(column: str, values: pd.Series) -> pd.Series:
    """Our word for each value that has one. Others that differ only as typing does become one.

    Nothing keeps two spellings apart here, so that a scene can never straddle a split.
    """
    ours = {text: word for word, texts in SPELLINGS.get(column, {}).items() for text in texts}
    spellings = {}
    for value in values.unique():
        plain = " ".join(unicodedata.normalize("NFKC", value).split()).rstrip(".,;") or value
        spellings[value] = ours.get(simplified(plain).replace("+", ""), plain)
    return unify_spellings(values.map(spellings))


def _from_pattern(source: Path, paths: pd.Series, pattern: str) -> dict[str, pd.Series]:
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise GsiqaError(f"data.pattern is not a regular expression: {error}.") from None
    if not expression.groupindex:
        raise GsiqaError("data.pattern needs a named group, such as (?P<scene>[^/]+).")
    for group in expression.groupindex:
        if group not in HEADERS.keys() - {"path"}:
            raise unknown("group in data.pattern", group, HEADERS.keys() - {"path"})
    if len(missed := paths[[expression.search(path) is None for path in paths]]):
        rows = [f"row {row}: {path}" for row, path in missed.items()]
        raise GsiqaError(listing(f"{source}: paths that data.pattern does not match", rows))
    groups = paths.str.extract(expression).fillna("")
    return {name: groups[name] for name in expression.groupindex}
