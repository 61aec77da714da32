"""From a network's raw output to the labels' scale, and back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

type LabelScale = Literal["raw", "unit", "max"]


@dataclass(frozen=True)
class ScoreMap:
    """offset + slope · raw. The slope is positive, so the map never changes a ranking."""

    offset: float = 0.0
    slope: float = 1.0
    sigmoid: bool = False

    def __call__(self, raw: float) -> float:
        value = self.offset + self.slope * raw
        return float(expit(value)) if self.sigmoid else value

    def targets(self, labels: np.ndarray) -> np.ndarray:
        return (labels - self.offset) / self.slope

    @classmethod
    def for_labels(cls, labels: np.ndarray, scale: LabelScale) -> ScoreMap:
        """For a network trained on labels as they are, from 0 to 1, or over their maximum."""
        if scale == "unit":
            return cls(float(labels.min()), float(np.ptp(labels)))
        return cls(slope=float(np.abs(labels).max())) if scale == "max" else cls()

    @classmethod
    def fitted(cls, raw: np.ndarray, labels: np.ndarray) -> ScoreMap:
        """Give the outputs the labels' mean and spread.

        Least squares could choose a negative slope, and make a failed model look good.
        """
        slope = float(labels.std() / raw.std()) if np.ptp(raw) and np.ptp(labels) else 1.0
        return cls(float(labels.mean() - slope * raw.mean()), slope)


def fitted_maps(
    raw: Mapping[str, np.ndarray], labels: Mapping[str, np.ndarray]
) -> dict[str, ScoreMap]:
    """Each score on its own labels' scale. A branch, which has none, takes the main score's."""
    return {name: ScoreMap.fitted(raw[name], labels.get(name, labels["score"])) for name in raw}
