"""What the headers of a score table mean."""

import re
from collections.abc import Container, Sequence

from gsiqa import catalogue
from gsiqa.analysis.scores.directions import DIRECTIONS
from gsiqa.analysis.scores.sizes import SIZE_HEADERS
from gsiqa.datasets.columns import HEADERS
from gsiqa.io.tables.names import simplified
from gsiqa.manifest import FURTHER, SUBSETS

SETTINGS = ("parameter", "level", "geometry_level", "color_level")
NUMBERS = ("mos", "size", "ci95")
ROLES = frozendict(
    {
        "id": ("id", *HEADERS["path"], "coded", "pvs"),
        **{
            role: HEADERS[role]
            for role in ("mos", "dmos", "scene", "reference", "method", "subset")
        },
        **{role: HEADERS[role] for role in ("view", "partition", "label_source", *SETTINGS)},
        "level": (*HEADERS["level"], "rate_point", "rate"),
        "iteration": ("iteration", "iterations", "iter", "iters"),
        "size": SIZE_HEADERS,
        "dataset": ("dataset",),
        "ci95": ("ci95", "mos_ci95", "mos_ci", "ci"),
        "label_direction": ("label_direction",),
        DIRECTIONS: (DIRECTIONS,),
    }
)

_OF_ROLES = frozenset(simplified(name) for names in ROLES.values() for name in names)
_DESCRIPTIVE = re.compile(
    r"(subject|subj|rater|viewer|observer|user|participant|vote|s|unnamed)\d+"
    r"|(mos|dmos)?(std|stdev|sd|var|z|zscore)|n|count|votes|raters|index|row|no|fold|seeds?|epoch"
    r"|setting|trajectory|viewpoint|frames?|fps|width|height|resolution|crf|qp|(num)?gaussians"
)
_SIGNS = re.compile(r"^\s*[-−]|[*†‡'′/^~]")


def is_descriptive(header: str) -> bool:
    """Votes, spreads, settings and the like: numbers that nobody means as a scorer."""
    name = simplified(header)
    return name in _OF_ROLES or bool(_DESCRIPTIVE.fullmatch(name))


def scorer_key(header: str) -> str:
    """One for 'MS-SSIM' and 'ms_ssim ↑', but another for 'CLIP-IQA+', 'PSNR*' or '-LPIPS'."""
    return simplified(header) + "".join(_SIGNS.findall(header))


def scorer_name(header: str) -> str | None:
    """The metric of `gsiqa score` that a header names exactly, such as ms_ssim for 'MS-SSIM'."""
    names = {simplified(name): name for name in catalogue.METRICS} | {"fsimc": "fsim"}
    return names.get(scorer_key(header))


def further_labels(headers: Sequence[str], judged: Container[str] = ()) -> dict[str, list[str]]:
    """Each label beside the main one, such as `mos_color`, and the scorers that predict it.

    Either may be in another table. `judged` are the scorers of the run that the table is from.
    """
    present = {h: None for h in headers if not is_descriptive(h)}
    of_a_run = list(headers[:4]) == ["id", "scene", "subset", "mos"]
    found: dict[str, list[str]] = {}
    for header in present:
        part = header.removeprefix(FURTHER)
        if part != header and (part in SUBSETS or (of_a_run and not part.startswith("pred"))):
            found.setdefault(header, [])
        for end in (gap.start() for gap in re.finditer("_", header)):
            owner, part = header[:end], header[end + 1 :]
            is_part = (owner in judged and header not in judged) or (
                part in SUBSETS and scorer_name(owner) is None
            )
            if owner in present and (is_part or FURTHER + part in present):
                found.setdefault(FURTHER + part, []).append(header)
    return found
