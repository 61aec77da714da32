"""What the user may say about how to read tables of scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.grids import cell_text
from gsiqa.io.tables.names import all_named

type Names = str | Iterable[str] | None
type Assignments = Mapping[str, object] | Iterable[tuple[str, object]] | None


class TableOptions(TypedDict, total=False):
    lower_is_better: Names
    higher_is_better: Names
    column: Assignments
    only: Assignments
    sheet: str | None


@dataclass(frozen=True)
class ScoreReading:
    scorers: Sequence[str] = ()
    """Empty for every column of numbers that has no other meaning."""
    also: Sequence[str] = ()
    """Columns to read as scorers in either case."""
    by: Sequence[str] = ()
    """Further columns to keep as text."""
    needs: Sequence[str] = ("mos",)
    """The roles that must be there. With `method`, models are compared, and their sizes count."""
    columns: Mapping[str, str] = field(default_factory=dict)
    directions: Mapping[str, bool] = field(default_factory=dict)
    only: Sequence[tuple[str, str]] = ()
    sheet: str | None = None
    is_second: bool = False
    """The options were checked against another table, and may name columns that this one lacks."""

    @classmethod
    def of(cls, options: TableOptions, scorers: Names = ()) -> ScoreReading:
        for name in options.keys() - TableOptions.__optional_keys__:
            raise unknown("option", name, {"scorer", *TableOptions.__optional_keys__})
        lower, higher = (
            listed(options.get("lower_is_better")),
            listed(options.get("higher_is_better")),
        )
        if both := [name for name in lower if all_named(name, higher)]:
            raise GsiqaError(f"{both[0]} is declared both lower and higher is better.")
        return cls(
            listed(scorers),
            columns=one_each(options.get("column"), "--column"),
            directions=dict.fromkeys(lower, False) | dict.fromkeys(higher, True),
            only=_pairs(options.get("only")),
            sheet=options.get("sheet"),
        )

    def declared(self, header: str) -> bool | None:
        found = all_named(header, self.directions)
        return self.directions[found[0]] if found else None


def listed(values: object) -> list[str]:
    """None, one value or several, as text."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(map(cell_text, values))
    return [] if values is None else [cell_text(values)]


def one_each(assignments: Assignments, option: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in _pairs(assignments):
        if found.setdefault(name, value) != value:
            raise GsiqaError(f"{option} gives {name} both {found[name]} and {value}. Keep one.")
    return found


def _pairs(assignments: Assignments) -> list[tuple[str, str]]:
    if isinstance(assignments, str):
        raise GsiqaError(f"Give {assignments!r} as a dictionary, such as {{'scene': 'garden'}}.")
    items = assignments.items() if isinstance(assignments, Mapping) else assignments or ()
    return [(name, value) for name, values in items for value in listed(values)]
