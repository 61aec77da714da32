"""When two spellings name one file.

Slashes, Unicode form, letter case, the suffix and, if asked, leading folders are forgiven. The
closest spelling wins, so forgiving never merges what a list tells apart, and a tie is refused.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import MEDIA_SUFFIXES, SPLAT_SUFFIXES, without_suffix

type Distance = tuple[int, bool, int, bool]
"""Folders that a name has over; whether it lacks any; differences in case and suffix; any other."""

_SUFFIXES = (*MEDIA_SUFFIXES, *SPLAT_SUFFIXES)


def tidy_name(name: str) -> str:
    """With forward slashes and composed accents, and without `./` or spaces around it."""
    name = normalize("NFC", name.strip()).replace("\\", "/")
    return name and posixpath.normpath(name)


def plain_name(name: str) -> str:
    """Also without the suffix of a picture, video or splat."""
    return without_suffix(tidy_name(name), _SUFFIXES)


class FileNames:
    """Known names, to look other spellings up in.

    With `folders`, either side may lack the other's leading folders. Without `other_suffix`, a
    name may leave its suffix out, but `a.png` is not `a.jpg`.

    >>> FileNames(["garden/A.png", "room/A.png"], folders=True).find("room\\\\a")
    'room/A.png'
    """

    def __init__(
        self, known: Iterable[str], *, folders: bool = False, other_suffix: bool = True
    ) -> None:
        self.folders, self.other_suffix = folders, other_suffix
        self._parts = {name: tidy_name(name).split("/") for name in known}
        self._indexes: dict[int, dict[str, list[tuple[str, str, bool]]]] = {}

    def closest(self, name: str) -> list[str]:
        """The known names that fit best: none, one, or several that cannot be told apart."""
        return self._closest(name)[0]

    def find(self, name: str, where: object = "") -> str | None:
        """The one known name that it means. `where` starts the message if it could mean two."""
        return _only(name, self.closest(name), where)

    def pair(self, names: Iterable[str], where: object = "") -> dict[str, str]:
        """One to one: the known name of each that has one, in the order given.

        Where two spellings fit one known name the closer has it, and the other has none.
        """
        claims: dict[str, list[tuple[Distance, str]]] = defaultdict(list)
        for name in (names := list(dict.fromkeys(names))):
            fits, distance = self._closest(name)
            if (known := _only(name, fits, where)) is not None:
                claims[known].append((distance, name))
        pairs = {}
        for known, rivals in claims.items():
            best = min(rivals)
            _only(known, [name for distance, name in rivals if distance == best[0]], where)
            pairs[best[1]] = known
        return {name: pairs[name] for name in names if name in pairs}

    def _closest(self, name: str) -> tuple[list[str], Distance]:
        parts = tidy_name(name).split("/")
        for dropped in range(len(parts) if self.folders else 1):
            end, index = "/".join(parts[dropped:]), self._index(len(parts) - dropped)
            fits = {
                known: (dropped, deeper, _differences(end, its), known != name)
                for key in (_forms(end.casefold()) if self.other_suffix else [end.casefold()])
                for known, its, deeper in index.get(key, ())
                if not deeper or (self.folders and not dropped)
            }
            if fits:
                least = min(fits.values())
                return sorted(known for known in fits if fits[known] == least), least
        return [], (0, False, 0, False)

    def _index(self, depth: int) -> dict[str, list[tuple[str, str, bool]]]:
        """Each known name, its last `depth` parts and whether it has more, by their spellings."""
        if depth not in self._indexes:
            index = self._indexes[depth] = defaultdict(list)
            for name, parts in self._parts.items():
                if len(parts) >= depth:
                    end = "/".join(parts[-depth:])
                    for key in _forms(end.casefold()):
                        index[key].append((name, end, len(parts) > depth))
        return self._indexes[depth]


def _forms(name: str) -> set[str]:
    return {name, without_suffix(name, _SUFFIXES)}


def _differences(one: str, other: str) -> int:
    return _forms(one).isdisjoint(_forms(other)) + (one.casefold() != other.casefold())


def _only(name: str, fits: list[str], where: object) -> str | None:
    if len(fits) > 1:
        start = f"{where}: " if where else ""
        more = f", or {len(fits) - 2:,} more" if len(fits) > 2 else ""
        raise GsiqaError(f"{start}{name} could be {fits[0]} or {fits[1]}{more}.")
    return fits[0] if fits else None
