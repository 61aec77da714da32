"""Match the names in a table to files on disk."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from gsiqa.io.suffixes import without_suffix


class Locator:
    """Finds each name under a root: as written, or else by its one match but for letter case or a
    left-out extension. With `search`, the match may lie in any folder below the root."""

    def __init__(self, root: Path, search: bool = False) -> None:
        self.root, self.search = root, search
        self._folders: dict[str, dict[str, list[str]]] = {}

    def find(self, name: str) -> list[str]:
        """Every file that the name could mean, as absolute paths."""
        name = posixpath.normpath(name.replace("\\", "/"))
        direct = os.path.normpath(self.root / name)
        if os.path.exists(direct):  # noqa: PTH110 (Path.exists raises for overlong names)
            return [direct]
        if self.search:
            tail = _folded(f"/{name}")
            found = self._everything.get(posixpath.basename(tail), [])
            return [p for p in found if any(k.endswith(tail) for k in _keys(Path(p).as_posix()))]
        found = [str(self.root) if not name.startswith("/") else "/"]
        for part in filter(None, name.split("/")):
            found = [match for folder in found for match in self._in_folder(folder, part)]
        return found

    def _in_folder(self, folder: str, part: str) -> list[str]:
        if part == "..":
            return [str(Path(folder).parent)]
        if folder not in self._folders:
            _, folders, files = next(os.walk(folder), (folder, [], []))
            self._folders[folder] = _by_key([str(Path(folder, n)) for n in folders + files])
        return self._folders[folder].get(_folded(part), [])

    @cached_property
    def _everything(self) -> dict[str, list[str]]:
        walk = os.walk(self.root, followlinks=True)
        return _by_key(
            [f"{top}{os.sep}{n}" for top, folders, files in walk for n in folders + files]
        )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _keys(name: str) -> tuple[str, ...]:
    name = _folded(name)
    return tuple({name, without_suffix(name)})


def _by_key(paths: list[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in paths:
        for key in _keys(path.rpartition(os.sep)[2]):
            index[key].append(path)
    return index
