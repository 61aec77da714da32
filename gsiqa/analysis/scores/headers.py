"""What the headers of a score table mean: its roles, its scorers and their directions."""

import re
from itertools import pairwise

from gsiqa import catalogue
from gsiqa.datasets.columns import HEADERS
from gsiqa.datasets.vocabulary import words
from gsiqa.io.tables.names import simplified

SETTINGS = ("parameter", "level", "geometry_level", "color_level")
ROLES = {
    "id": ("id", *HEADERS["path"], "coded", "pvs"),
    **{role: HEADERS[role] for role in ("mos", "dmos", "scene", "reference", "method", "subset")},
    **{role: HEADERS[role] for role in ("view", "partition", "label_source", *SETTINGS)},
    "level": (*HEADERS["level"], "rate_point", "rate"),
    "size": (
        *(
            f"{noun}{unit}"
            for unit in ("_mb", "", "_kb", "_bytes")
            for noun in ("size", "model_size")
        ),
        *("file_size_mb", "file_size", "storage_mb", "storage", "bitrate", "bitrate_kbps", "bpp"),
    ),
    "dataset": ("dataset",),
    "ci95": ("ci95", "mos_ci95", "mos_ci", "ci"),
    "label_direction": ("label_direction",),
}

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
_DESCRIPTIVE = re.compile(
    r"(subject|subj|rater|viewer|observer|user|participant|vote|s|unnamed)\d+"
    r"|(mos|dmos)?(std|stdev|sd|var|z|zscore)|n|count|votes|raters|index|row|no|fold|seeds?|epoch"
    r"|setting|trajectory|viewpoint|frames?|fps|width|height|resolution|crf|qp"
    r"|iterations?|(num)?gaussians"
)


def known_direction(header: str, learned_rise: bool = True) -> bool | None:
    """Whether higher is better, for 'PSNR_Y', 'lpips (vgg)' or 'mine ↓'; None for '1-LPIPS'."""
    if ("↑" in header) != ("↓" in header):
        return "↑" in header
    if header.startswith(_RATING_ROUTES) and not header.endswith("_error"):
        return True
    parts = words(header)
    names = {*parts, *map("".join, pairwise(parts)), "".join(parts)}
    found = {_RISES[name] for name in names & _RISES.keys()}
    found |= {learned_rise for _ in names & _LEARNED}
    return found.pop() if len(found) == 1 and not _TRANSFORMED.search(header.casefold()) else None


def is_descriptive(header: str) -> bool:
    """Votes, spreads, settings and the like: numbers that nobody means as a scorer."""
    name = simplified(header)
    of_a_role = any(name == simplified(usual) for names in ROLES.values() for usual in names)
    return of_a_role or bool(_DESCRIPTIVE.fullmatch(name))


def scorer_name(header: str) -> str | None:
    """The metric of `gsiqa score` that a header names exactly, such as ms_ssim for 'MS-SSIM'."""
    names = {simplified(name): name for name in catalogue.METRICS} | {"fsimc": "fsim"}
    return None if _TRANSFORMED.search(header.casefold()) else names.get(simplified(header))
