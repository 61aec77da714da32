"""`data=ieval15k`: 3DGS-IEval-15K (Xing et al.), with the levels of its Tables 2 and 3."""

from collections.abc import Mapping

from gsiqa.datasets.benchmark import UNKNOWN, Benchmark, Level
from gsiqa.datasets.codec_levels import single_parameter_values
from gsiqa.datasets.levels import level_number, single_parameter_level
from gsiqa.manifest import subset_of

GRID_METHODS = ("LightGaussian", "c3dgs", "Compact-3DGS", "CompGS")
GRID_DEFAULT = 4
SINGLE_PARAMETER = single_parameter_values("grid")


def _level_of(row: Mapping[str, str]) -> Level:
    if row["method"] in SINGLE_PARAMETER:
        return single_parameter_level(row, SINGLE_PARAMETER[row["method"]])
    text = row["level"] or row["id"]
    geometry = level_number(row["geometry_level"], text, "geometry|geom|geo|g", GRID_DEFAULT)
    color = level_number(row["color_level"], text, "colour|color|col|c", GRID_DEFAULT)
    if row["method"] not in GRID_METHODS or geometry is None or color is None:
        return UNKNOWN
    return f"g{geometry}c{color}", subset_of(geometry < GRID_DEFAULT, color < GRID_DEFAULT)


load = Benchmark(
    title="3DGS-IEval-15K",
    printed_counts={"images": 15_200, "scenes": 10, "levels": 76, "views": 20},
    level_of=_level_of,
    level_columns="subset, or geometry_level and color_level (level for HAC and Scaffold-GS),",
).load
