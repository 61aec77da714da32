"""Quality maps as files: a picture to look at, and the cells' scores to compute with."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.manifest import Stimulus
from gsiqa.media.encode import write_png
from gsiqa.runtime.progress import progress
from gsiqa.scoring.scorers.base import Scorer
lazy from gsiqa.scoring.heat import overlay


def map_makers(scorers: Sequence[Scorer], names: Sequence[str]) -> dict[str, Scorer]:
    makers = {name: scorer for name, scorer in zip(names, scorers, strict=True) if scorer.has_maps}
    if not makers:
        raise GsiqaError("None of these scorers gives a quality map. A splatqa checkpoint does.")
    return makers


def write_maps(folder: Path, name: str, scorer: Scorer, stimuli: Mapping[str, Stimulus]) -> None:
    """ID.NAME.png and ID.NAME.npy, which can never be a render's own name."""

    for row, stimulus in progress(stimuli.items(), f"Maps of {name}", len(stimuli)):
        found = scorer.quality_map(stimulus)
        stem = folder / f"{Path(row).relative_to(Path(row).anchor)}.{name}"
        write_png(Path(f"{stem}.png"), overlay(found.frame, found.loss, found.cell))
        with atomic_write(Path(f"{stem}.npy")) as file:
            np.save(file, found.scores)
