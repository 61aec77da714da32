"""A checkpoint's description of itself: plain JSON, with a format version."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from gsiqa.datasets.seen import Seen
from gsiqa.errors import GsiqaError
from gsiqa.media.base import Preparation
from gsiqa.models.score_map import ScoreMap

FORMAT_VERSION = 1


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Epoch(_Record):
    epoch: int
    train_loss: float | None = None
    val_srcc: float | None = None
    val_plcc: float | None = None


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The highest validation SRCC. Of equals, or where there is none, the latest."""
    return max(history, key=lambda e: (-2 if e.val_srcc is None else e.val_srcc, e.epoch))


class Training(_Record):
    config: dict[str, Any]
    """The resolved configuration, seed included, without the folders of the user's machine."""
    data_digest: str
    """Of the rows' ids, labels and partitions."""
    partitions: dict[str, list[str]]
    versions: dict[str, str]
    history: list[Epoch] = []
    chosen: Epoch | None = None
    """The epoch that these weights are from."""


class Card(_Record):
    format_version: int = FORMAT_VERSION
    name: str
    recipe: str
    network: dict[str, Any]
    sampler: dict[str, Any]
    preparation: Preparation = Preparation()
    maps: dict[str, ScoreMap]
    """For `score` and each part that is reported."""
    higher_is_better: bool = True
    precision: str = "auto"
    notes: list[str] = []
    seen: Seen = Seen()
    training: Training | None = None
    """None for weights imported from their authors."""

    def with_training(self, **changes: Any) -> Card:
        assert self.training is not None
        return self.model_copy(update={"training": self.training.model_copy(update=changes)})


def parse_card(text: str, origin: Path) -> Card:
    try:
        version = json.loads(text)["format_version"]
        if version > FORMAT_VERSION:
            raise GsiqaError(
                f"{origin} has checkpoint format {version}, and this gsiqa reads up to "
                f"{FORMAT_VERSION}. Upgrade gsiqa."
            )
        return Card.model_validate_json(text)
    except (ValidationError, ValueError, TypeError, KeyError) as error:
        raise GsiqaError(f"{origin} has a damaged description and cannot be used.") from error
