"""Which of a table's headers plays which role: by the user's word, or else by its usual names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gsiqa.errors import GsiqaError, unknown
from gsiqa.tables.read import Table, simplified


@dataclass(frozen=True)
class Roles:
    usual: Mapping[str, Sequence[str]]
    """Each role's headers, the likeliest first."""
    chosen: Mapping[str, str]
    option: str
    """What the user types before ROLE=HEADER, for messages."""

    def __post_init__(self) -> None:
        for role in self.chosen:
            if role not in self.usual:
                raise unknown(f"column in {self.option.rstrip('. ')}", role, self.usual)

    def known_headers(self) -> list[str]:
        return [*self.chosen.values(), *(name for names in self.usual.values() for name in names)]

    def match(self, table: Table) -> dict[str, str]:
        """The header of each role that the table has."""
        found = {}
        for role, name in self.chosen.items():
            if (header := self._header(table, role, name, list(table.cells))) is None:
                raise unknown(f"column of {table.path}", name, table.cells)
            found[role] = header
        free = [header for header in table.cells if header not in found.values()]
        for role, names in self.usual.items():
            matches = (self._header(table, role, name, free) for name in names)
            if role not in found and (header := next(filter(None, matches), None)):
                found[role] = header
        return found

    def lacking(self, table: Table, what: str, role: str) -> GsiqaError:
        return GsiqaError(
            f"{table.path} has no {what} column among: {', '.join(table.cells)}. "
            f"Name it with {self.option}{role}=HEADER."
        )

    def _header(self, table: Table, role: str, name: str, headers: list[str]) -> str | None:
        if role in self.chosen and name in headers:
            return name
        matches = [header for header in headers if simplified(header) == simplified(name)]
        if len(matches) > 1:
            raise GsiqaError(
                f"{table.path}: the columns {' and '.join(map(repr, matches))} could each be "
                f"{role}. Choose with {self.option}{role}=HEADER."
            )
        return next(iter(matches), None)
