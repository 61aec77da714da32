"""`data=vbench`: 3DGS-VBench (Xing et al.), with the levels of its Tables I to VI."""

from collections.abc import Mapping

from gsiqa.datasets.benchmark import UNKNOWN, Benchmark, Level
from gsiqa.datasets.codec_levels import COLOUR_AXES, single_parameter_values
from gsiqa.datasets.levels import level_number, single_parameter_level
from gsiqa.datasets.vocabulary import spotted
from gsiqa.io.tables.names import words
from gsiqa.manifest import UNDISTORTED

DEFAULT = 5
SINGLE_PARAMETER = single_parameter_values("single")
_COLOUR_CODEBOOK = dict.fromkeys(("csize", "cinclude", "cratio", "color", "colour"), "c-size")
_GEOMETRY_CODEBOOK = dict.fromkeys(("gsize", "ginclude"), "g-size")
PARAMETERS = {
    "Compact-3DGS": {"hashmap": "hashmap"}
    | dict.fromkeys(("codebook", "rvq", "rvqdepth"), "codebook")
    | dict.fromkeys(("lambda", "lmbda"), "lambda"),
    "CompGS": _COLOUR_CODEBOOK | _GEOMETRY_CODEBOOK | {"reg": "reg"},
    "c3dgs": _COLOUR_CODEBOOK | _GEOMETRY_CODEBOOK,
    "LightGaussian": _COLOUR_CODEBOOK | {"prune": "prune"},
}
"""For each codec, the spellings of its parameters. Those that move together have one name."""


def _level_of(row: Mapping[str, str]) -> Level:
    method, text = row["method"], f"{row['level']} {row['parameter']}".strip()
    if "default" in words(text or row["id"]):
        return str(
            len(SINGLE_PARAMETER[method]) if method in SINGLE_PARAMETER else DEFAULT
        ), UNDISTORTED
    if method in SINGLE_PARAMETER:
        return single_parameter_level(row, SINGLE_PARAMETER[method])
    number = level_number(row["level"], row["id"], "cl|level", DEFAULT)
    if method not in PARAMETERS or number is None:
        return UNKNOWN
    if number == DEFAULT:
        return str(DEFAULT), UNDISTORTED
    moved = set(spotted(row["parameter"] or row["id"], PARAMETERS[method]))
    if len(moved) != 1:
        return UNKNOWN
    parameter = moved.pop()
    return f"{parameter} {number}", "color" if parameter in COLOUR_AXES else "geometry"


load = Benchmark(
    title="3DGS-VBench",
    printed_counts={"videos": 660, "scenes": 11, "levels": 60},
    level_of=_level_of,
    level_columns="subset, or parameter and level,",
).load
