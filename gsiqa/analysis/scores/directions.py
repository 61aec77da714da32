"""Whether a higher score is better: by a column's name, or by its table's `directions` column."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from gsiqa import catalogue
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import simplified, words

DIRECTIONS = "directions"
_STATED = re.compile(r"(.+?): (higher|lower) is better(?:; |$)")
_RISES = {
    **{simplified(name): entry.higher_is_better for name, entry in catalogue.METRICS.items()},
    **dict.fromkeys(("fsimc", "vifp", "psnry", "psnryuv", "psnrhvs", "vsi", "haarpsi"), True),
    **dict.fromkeys(("cvvdp", "fovvideovdp", "qalign", "mos"), True),
    **dict.fromkeys(("avgmm", "minmm", "avgz", "minz", "ridge", "fusion"), True),
    **dict.fromkeys(("mse", "rmse", "mae", "dssim", "gmsd", "nlpd", "niqe", "piqe"), False),
    **dict.fromkeys(("lpips", "ilniqe", "flip", "fid", "dreamsim", "pieapp", "dmos"), False),
}
_RATING_ROUTES = tuple(f"{route}:" for route in catalogue.ROUTES if route != "pyiqa")
_LEARNED = {
    *("maniqa", "hyperiqa", "dbcnn", "tres", "stairiqa", "musiq", "liqe", "splatqa"),
    *("fastvqa", "fastervqa", "dover", "simplevqa", "vsfa"),
}
_TRANSFORMED = re.compile(
    r"^\s*[-−]|(?<![\w.])\d+\s*[-−/]|(?<![a-z])(inv|inverse|inverted|neg|negative|minus|loss"
    r"|delta|diff|drop|error|std|var|ci|rank|time)(?![a-z])"
)
"""Signs that a column is something computed from a metric, whose direction may differ."""


def known_direction(header: str, learned_rise: bool = True) -> bool | None:
    """Whether higher is better, for 'PSNR_Y', 'lpips (vgg)' or 'mine ↓'; None for '1-LPIPS'."""
    if ("↑" in header) != ("↓" in header):
        return "↑" in header
    if header.startswith(_RATING_ROUTES) and not header.endswith("_error"):
        return True
    parts = words(header.replace("+", " "))
    names = {*parts, *map("".join, pairwise(parts)), "".join(parts)}
    found = {_RISES[name] for name in names & _RISES.keys()}
    found |= {learned_rise for _ in names & _LEARNED}
    return found.pop() if len(found) == 1 and not _TRANSFORMED.search(header.casefold()) else None


def directions_column(directions: Mapping[str, bool], labels_rise: bool = True) -> dict[str, str]:
    """A column that states the directions that names do not tell, as for a model of DMOS."""
    stated = [
        f"{name}: {'higher' if rises else 'lower'} is better"
        for name, rises in directions.items()
        if {known_direction(name, each) is not False for each in (True, labels_rise)} != {rises}
    ]
    return {DIRECTIONS: "; ".join(stated)} if stated else {}


def stated_directions(cells: Iterable[str], table: str) -> dict[str, bool]:
    found: dict[str, str] = {}
    for name, way in (pair for cell in cells for pair in _STATED.findall(cell)):
        if found.setdefault(name, way) != way:
            raise GsiqaError(
                f"{table}: a higher {name} is better in some rows, and a lower one in others. "
                "Give the two models their own names."
            )
    return {name: way == "higher" for name, way in found.items()}
