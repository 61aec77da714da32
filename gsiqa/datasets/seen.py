"""The rows and scenes that a model has met."""

import pandas as pd
from pydantic import BaseModel

from gsiqa.io.tables.names import spelling_key
from gsiqa.runtime.seeds import digest


class Seen(BaseModel, frozen=True, extra="forbid"):
    """What the weights were trained on or chosen by, so that testing on it can be flagged."""

    scenes: list[str] = []
    rows: list[str] = []
    """Short hashes of each row's path, and of its scene and id, which survive moving the files."""

    def adding(self, rows: pd.DataFrame) -> Seen:
        marks = {mark for pair in _marks(rows) for mark in pair}
        scenes = set(rows["scene"].str.casefold())
        return Seen(scenes=sorted(scenes.union(self.scenes)), rows=sorted(marks.union(self.rows)))

    def count_rows(self, rows: pd.DataFrame) -> int:
        known = set(self.rows)
        return sum(not known.isdisjoint(pair) for pair in _marks(rows))

    def scenes_among(self, rows: pd.DataFrame) -> list[str]:
        known = set(map(spelling_key, self.scenes))
        return sorted(scene for scene in set(rows["scene"]) if spelling_key(scene) in known)


def _marks(rows: pd.DataFrame) -> list[tuple[str, str]]:
    columns = zip(rows["path"], rows["scene"].str.casefold(), rows["id"], strict=True)
    return [(digest(path)[:12], digest(scene, name)[:12]) for path, scene, name in columns]
