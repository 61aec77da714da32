"""Read a codec's level from a column or a path, without guessing."""

import re
from collections.abc import Mapping, Sequence

from gsiqa.datasets.benchmark import UNKNOWN, Level
from gsiqa.manifest import subset_of

_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"


def level_number(cell: str, path: str, prefixes: str, count: int) -> int | None:
    """The level from 1 to `count` in a cell ('3', 'CL03'), or else after a prefix in the path."""
    if cell:
        found = re.findall(r"^(?:[cd]l|level)?[ _-]?(\d+)(?:\.0)?$", cell.casefold())
    else:
        pattern = rf"(?<![a-z])(?:{prefixes})[_=-]?(?:cl|level)?[_=-]?(\d+)(?!\d|\.\d|dgs)"
        found = re.findall(pattern, path.casefold())
    numbers = {int(number) for number in found}
    return numbers.pop() if len(numbers) == 1 and numbers <= set(range(1, count + 1)) else None


def single_parameter_level(row: Mapping[str, str], values: Sequence[float]) -> Level:
    """HAC's and Scaffold-GS's level, by number or parameter value. The last is the default."""
    number = level_number(row["level"], row["id"], "dl|cl|level", len(values))
    if number is None:
        named = re.findall(rf"(?:lmbda|lambda|vsize)[_=-]?({_NUMBER})", row["id"].casefold())
        given = re.findall(rf"^{_NUMBER}$", row["level"]) if row["level"] else named
        if len(given) != 1 or float(given[0]) not in values:
            return UNKNOWN
        number = values.index(float(given[0])) + 1
    return str(number), subset_of(number < len(values), color_degraded=False)
