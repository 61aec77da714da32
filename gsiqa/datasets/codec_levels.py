"""The papers' level tables, and the levels that each of their two designs makes of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from typing import Literal

import yaml

from gsiqa.manifest import subset_of

type Design = Literal["grid", "single"]
type Axes = Mapping[str, Mapping[str, Sequence[float]]]
"""For each axis, the values of the parameters that move along it."""

TABLES: dict[str, dict[str, Axes]] = yaml.safe_load(
    files("gsiqa.datasets").joinpath("codec_levels.yaml").read_text()
)
OWN_CODEC = "prune+vq"
COLOUR_AXES = ("color", "c-size", "hashmap")


@dataclass(frozen=True)
class CodecLevel:
    name: str
    subset: str
    parameter: str
    """The one axis that is below its default, in the single design."""
    values: Mapping[str, float]

    @property
    def setting(self) -> str:
        return " ".join(f"{name}={value:g}" for name, value in self.values.items())


def single_parameter_values(design: Design) -> dict[str, list[float]]:
    """The codecs that have one parameter, and its values."""
    return {
        method: [value for axis in axes.values() for values in axis.values() for value in values]
        for method, axes in TABLES[design].items()
        if len(axes) == 1
    }


def levels(design: Design, axes: Axes) -> Iterator[CodecLevel]:
    """Every pair of levels in the grid; otherwise one axis at a time, and the default."""
    count = len(next(values for axis in axes.values() for values in axis.values()))
    for numbers in product(range(1, count + 1), repeat=len(axes)):
        at = dict(zip(axes, numbers, strict=True))
        moved = [axis for axis, number in at.items() if number < count]
        if len(axes) == 1:
            name, parameter = str(numbers[0]), ""
        elif design == "grid":
            name, parameter = f"g{at['geometry']}c{at['color']}", ""
        elif len(moved) <= 1:
            name, parameter = (f"{moved[0]}_{at[moved[0]]}", moved[0]) if moved else ("default", "")
        else:
            continue
        colour = [axis in COLOUR_AXES for axis in moved]
        values = {key: column[at[axis] - 1] for axis in axes for key, column in axes[axis].items()}
        yield CodecLevel(name, subset_of(not all(colour), any(colour)), parameter, values)
