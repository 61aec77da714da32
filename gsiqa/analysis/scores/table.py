"""A checked table of scores, and what the user may say about how to read it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.names import simplified
from gsiqa.manifest import COMPUTED

MAX_SCORERS = 200


@dataclass(frozen=True)
class Reading:
    scorers: Sequence[str] = ()
    """Empty for every column of numbers that has no other meaning."""
    also: Sequence[str] = ()
    """Columns to read as scorers in either case."""
    by: Sequence[str] = ()
    """Further columns to keep as text."""
    needs: Sequence[str] = ("mos",)
    columns: Mapping[str, str] = field(default_factory=dict)
    directions: Mapping[str, bool] = field(default_factory=dict)
    only: Sequence[tuple[str, str]] = ()
    sheet: str | None = None
    is_second: bool = False
    """The options were checked against another table, and may name columns that this one lacks."""


@dataclass(frozen=True)
class ScoreTable:
    name: str
    rows: pd.DataFrame
    """Each role as text (empty where unknown), but `mos`, `size` and `ci95` as floats."""
    scores: pd.DataFrame
    """A column for each scorer, NaN where a score is missing."""
    higher_is_better: Mapping[str, bool]
    headers: Mapping[str, str]
    """The table's own header for each role that it has."""
    labels_rise: bool = True
    notes: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    """Headers that were read neither as a role nor as a scorer."""

    @property
    def scorers(self) -> list[str]:
        return list(self.scores)

    @property
    def labels(self) -> np.ndarray:
        return self.rows["mos"].to_numpy()

    @property
    def scenes(self) -> np.ndarray:
        return self.rows["scene"].to_numpy()

    @property
    def computed_labels(self) -> bool:
        return bool((self.rows["label_source"] == COMPUTED).any())

    @property
    def label_name(self) -> str:
        if self.computed_labels:
            return "computed label"
        header = self.headers.get("mos", "mos")
        return ("MOS" if self.labels_rise else "DMOS") if header in ("mos", "dmos") else header

    def turned(self) -> pd.DataFrame:
        """The scores, each turned by its declared direction to rise with the labels."""
        rising = [self.higher_is_better[name] == self.labels_rise for name in self.scores]
        return self.scores * np.where(rising, 1, -1)

    def where(self, keep: pd.Series | np.ndarray) -> ScoreTable:
        return replace(self, rows=self.rows[keep], scores=self.scores[keep])

    def noting(self, *notes: str) -> ScoreTable:
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def scorer(self, name: str) -> str:
        return one_named(name, self.scores, f"scorer of {self.name}")


def all_named(name: str, names: Iterable[str]) -> list[str]:
    """The name as typed, or else those that differ from it only in case and punctuation."""
    names = list(names)
    return [name] if name in names else [n for n in names if simplified(n) == simplified(name)]


def one_named(name: str, names: Iterable[str], what: str) -> str:
    names = list(names)
    if not (found := all_named(name, names)):
        raise unknown(what, name, names)
    if len(found) > 1:
        raise GsiqaError(f"{name!r} could be {' or '.join(map(repr, found))}. Type it exactly.")
    return found[0]
