"""Match the names in a table to files on disk."""

import os
import posixpath
from functools import cached_property
from pathlib import Path

from gsiqa.io.file_names import FileNames


class Locator:
    """Finds each name under a root: as written, or else by its closest spelling, with or without
    its suffix. With `search`, the match may lie in any folder below the root."""

    def __init__(self, root: Path, search: bool = False) -> None:
        self.root, self.search = root, search
        self._folders: dict[str, FileNames] = {}

    def find(self, name: str) -> list[str]:
        """Every file that the name could mean, as absolute paths."""
        name = posixpath.normpath(name.replace("\\", "/"))
        direct = os.path.normpath(self.root / name)
        if os.path.exists(direct):  # noqa: PTH110 (Path.exists raises for overlong names)
            return [direct]
        if self.search:
            return self._everything.closest(name)
        found = [str(self.root) if not name.startswith("/") else "/"]
        for part in filter(None, name.split("/")):
            found = [match for folder in found for match in self._in_folder(folder, part)]
        return found

    def _in_folder(self, folder: str, part: str) -> list[str]:
        if part == "..":
            return [str(Path(folder).parent)]
        if folder not in self._folders:
            _, folders, files = next(os.walk(folder), (folder, [], []))
            self._folders[folder] = FileNames(folders + files, other_suffix=False)
        return [str(Path(folder, name)) for name in self._folders[folder].closest(part)]

    @cached_property
    def _everything(self) -> FileNames:
        # Whole paths, so a name may lack leading folders, but never have others.
        walk = os.walk(self.root, followlinks=True)
        paths = (f"{top}{os.sep}{n}" for top, folders, files in walk for n in folders + files)
        return FileNames(paths, folders=True, other_suffix=False)
