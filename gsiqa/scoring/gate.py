"""Bounds on a table's columns, which a row passes or fails."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gsiqa.catalogue import METRICS
from gsiqa.errors import GsiqaError, unknown

WORST = "_worst"
"""Ends the column of a scorer's worst view."""
FILE_FACTS = ("size_mb", "gaussians")

type Bounds = Mapping[str, float] | Iterable[str] | str | None
"""Numbers by column, or texts such as `psnr=35`."""


@dataclass(frozen=True)
class Gate:
    """A value on its bound passes. One that is missing never does."""

    minimum: Mapping[str, float] = field(default_factory=dict)
    maximum: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, minimum: Bounds = None, maximum: Bounds = None) -> Gate:
        """From what a user typed. Of two bounds on one side of a column, the stricter holds."""
        lowest = dict(sorted(_parsed(minimum, "--min")))
        highest = dict(sorted(_parsed(maximum, "--max"), reverse=True))
        for name in lowest.keys() & highest.keys():
            if lowest[name] > highest[name]:
                raise GsiqaError(f"No {name} is over {lowest[name]:g} and under {highest[name]:g}.")
        return cls(lowest, highest)

    def __bool__(self) -> bool:
        return bool(self.columns)

    def __str__(self) -> str:
        sides = {"at least": self.minimum, "at most": self.maximum}
        return ", ".join(
            f"{n} {side} {v:g}" for side, each in sides.items() for n, v in each.items()
        )

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.minimum, *self.maximum]))

    def further_scorers(self, names: Collection[str]) -> list[str]:
        """Those that the bounds name beside these. `dover_technical` is a part of `dover`."""
        owners = tuple(f"{name}_" for name in names)
        named = dict.fromkeys(column.removesuffix(WORST) for column in self.columns)
        return [
            name
            for name in named
            if name not in (*names, *FILE_FACTS)
            and (name in METRICS or not name.startswith(owners))
        ]

    def check(self, columns: Collection[str]) -> None:
        for name in (name for name in self.columns if name not in columns):
            if name.endswith(WORST) and name.removesuffix(WORST) in columns:
                raise GsiqaError(
                    f"There is no {name}: only a splat has views, and only a scorer of pictures "
                    f"tells them apart. Put the bound on {name.removesuffix(WORST)}."
                )
            raise unknown("column for a bound", name, columns)

    def breaches(self, row: Mapping[Any, Any]) -> list[str]:
        """Empty if the row passes."""
        found = []
        for name in self.columns:
            value = float(row.get(name, math.nan))
            if math.isnan(value):
                found.append(f"{name} is not known")
            elif value < (bound := self.minimum.get(name, -math.inf)):
                found.append(f"{name} {_apart(value, bound)} is below {bound:.10g}")
            elif value > (bound := self.maximum.get(name, math.inf)):
                found.append(f"{name} {_apart(value, bound)} is above {bound:.10g}")
        return found


def _parsed(bounds: Bounds, option: str) -> Iterable[tuple[str, float]]:
    if isinstance(bounds, Mapping):
        bounds = [f"{name}={value}" for name, value in bounds.items()]
    for text in [bounds] if isinstance(bounds, str) else bounds or ():
        name, _, number = (part.strip() for part in text.rpartition("="))
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not name or name.endswith(("<", ">")) or not math.isfinite(value):
            raise GsiqaError(
                f"{option} takes a column and a number, as in psnr=35.5, not {text!r}."
            )
        plain = name.lower().replace("-", "_")
        yield plain if plain.removesuffix(WORST) in (*METRICS, *FILE_FACTS) else name, value


def _apart(value: float, bound: float) -> str:
    """With as many digits as show on which side of the bound it lies."""
    texts = (f"{value:.{digits}g}" for digits in range(4, 18))
    apart = (t for t in texts if float(t) != bound and (float(t) > bound) == (value > bound))
    return f"{value:.0f}" if abs(value) > 9999 and value.is_integer() else next(apart)
