"""Quality maps as files: a picture to look at, and the scores to compute with."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePath

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write, refuse_overwriting
from gsiqa.media.encode import write_png
from gsiqa.scoring.request import Rows
from gsiqa.scoring.scorers.base import WHO_HAS_MAPS, Mapped, Outcome, Scorer
lazy from gsiqa.scoring.heat import overlay


class MapFiles:
    """ID.NAME.png and ID.NAME.npy, which can never be a render's own name."""

    def __init__(self, folder: Path, scorers: Mapping[str, Scorer], rows: Rows) -> None:
        self._names = {s: name.replace(":", "_") for name, s in scorers.items() if s.adds_maps}
        if not self._names:
            raise GsiqaError(f"None of these scorers gives a quality map. {WHO_HAS_MAPS}")
        self._stimuli = rows.stimuli
        inside = list(map(_inside, rows.ids))
        counts = Counter(inside)
        self._stems = [
            folder / (f"{name}.{row}" if counts[name] > 1 else name)
            for row, name in enumerate(inside, 1)
        ]
        pictures = (Path(f"{stem}.{n}.png") for stem in self._stems for n in self._names.values())
        refuse_overwriting(rows.read, pictures)

    def write(self, place: int, outcomes: Mapping[Scorer, Outcome]) -> None:
        for scorer, name in self._names.items():
            if isinstance(scores := outcomes[scorer], dict):
                stem, stimulus = f"{self._stems[place]}.{name}", self._stimuli[place]
                found = scores.map if isinstance(scores, Mapped) else scorer.quality_map(stimulus)
                write_png(Path(f"{stem}.png"), overlay(found.frame, found.loss, found.cell))
                with atomic_write(Path(f"{stem}.npy")) as file:
                    np.save(file, found.scores)


def _inside(row: str) -> str:
    """A table's path may start anywhere."""
    path = PurePath(row)
    return "/".join(part for part in path.parts if part not in (path.anchor, ".."))
