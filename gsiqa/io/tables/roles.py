"""Which of a table's headers plays which role: by the user's word, or else by its usual names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.names import simplified
from gsiqa.io.tables.read import TextTable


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

    def match(self, table: TextTable) -> dict[str, str]:
        """The header of each role that the table has."""
        found, alike = {}, defaultdict(list)
        for header in table.cells:
            alike[simplified(header)].append(header)
        for role, name in self.chosen.items():
            headers = [name] if name in table.cells else alike[simplified(name)]
            if (header := self._only(table, role, headers)) is None:
                raise unknown(f"column of {table.path}", name, table.cells)
            found[role] = header
        taken = set(found.values())
        for role, names in self.usual.items():
            free = ([h for h in alike[simplified(name)] if h not in taken] for name in names)
            matches = (self._only(table, role, headers) for headers in free)
            if role not in found and (header := next(filter(None, matches), None)):
                found[role] = header
        return found

    def lacking(self, table: TextTable, what: str, role: str) -> GsiqaError:
        return GsiqaError(
            f"{table.path} has no {what} column among: {', '.join(table.cells)}. "
            f"Name it with {self.option}{role}=HEADER."
        )

    def _only(self, table: TextTable, role: str, matches: list[str]) -> str | None:
        if len(matches) > 1:
            raise GsiqaError(
                f"{table.path}: the columns {' and '.join(map(repr, matches))} could each be "
                f"{role}. Choose with {self.option}{role}=HEADER."
            )
        return next(iter(matches), None)
