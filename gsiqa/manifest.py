"""The validated table of stimuli that everything downstream works from."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gsiqa.media.base import Kind
from gsiqa.media.stimulus import Stimulus

SUBSETS = ("geometry", "color", "mix")
UNDISTORTED = "default"
"""The subset of a codec's default level, which counts in `all` alone."""
FURTHER = "mos_"
"""Starts the column of each further score, such as `mos_geometry`."""
COMPUTED = "computed, not human scores"
"""The `label_source` of the demo's rows, repeated in every output that holds them."""


@dataclass(frozen=True)
class Manifest:
    name: str
    kind: Kind
    rows: pd.DataFrame
    """Sorted by `id`, with `path, reference, scene, method, subset, view, partition` as text
    (empty where unknown), `mos` and `size_mb` as floats, and `row`, its place in the file."""
    source: Path
    higher_is_better: bool = True
    notes: tuple[str, ...] = ()
    """What a reader of the results must know about this data."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def computed_labels(self) -> bool:
        return bool((self.rows["label_source"] == COMPUTED).any())

    @property
    def label_name(self) -> str:
        return (
            "computed label" if self.computed_labels else "MOS" if self.higher_is_better else "DMOS"
        )

    def labels(self) -> dict[str, np.ndarray]:
        """`score`, then each further score that the table was asked for."""
        further = {c.removeprefix(FURTHER): c for c in self.rows if c.startswith(FURTHER)}
        return {name: self.rows[c].to_numpy() for name, c in ({"score": "mos"} | further).items()}

    def where(self, keep: pd.Series) -> Manifest:
        return replace(self, rows=self.rows[keep].reset_index(drop=True))

    def stimuli(self) -> list[Stimulus]:
        pairs = zip(self.rows["path"], self.rows["reference"], strict=True)
        return [Stimulus(Path(path), Path(other) if other else None) for path, other in pairs]


def subset_of(geometry_degraded: bool, color_degraded: bool) -> str:
    if geometry_degraded:
        return "mix" if color_degraded else "geometry"
    return "color" if color_degraded else UNDISTORTED
