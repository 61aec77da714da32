"""Collect training losses without waiting on the device, and stop at one that is not finite."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gsiqa.errors import GsiqaError
from gsiqa.runtime import distributed


class LossesSeen:
    def __init__(self) -> None:
        self._pending: list[tuple[Tensor, str, np.ndarray]] = []
        self.total, self.count = 0.0, 0

    def __len__(self) -> int:
        return len(self._pending)

    def add(self, loss: Tensor, place: str, ids: np.ndarray) -> None:
        self._pending.append((loss.detach(), place, ids))

    def check(self) -> float | None:
        """Read the pending losses in one transfer, and give their mean."""
        pending, self._pending = self._pending, []
        if not pending:
            return None
        values = torch.stack([loss for loss, _, _ in pending]).tolist()
        for value, (_, place, ids) in zip(values, pending, strict=True):
            if not math.isfinite(value):
                # The loss is over the global batch, so every rank stops here together.
                names = dict.fromkeys(np.concatenate(distributed.gather(ids)))
                raise GsiqaError(
                    f"The loss is {value} at {place}. No checkpoint holds that step. Try a lower "
                    f"optim.lr, or trainer.precision=32-true. The batch: {', '.join(names)}."
                )
            self.total, self.count = self.total + value, self.count + 1
        return sum(values) / len(values)

    def end_epoch(self) -> float | None:
        mean = self.total / self.count if self.count else None
        self.total, self.count = 0.0, 0
        return mean

    def state_dict(self) -> dict[str, Any]:
        return {"total": self.total, "count": self.count}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.total, self.count = state["total"], state["count"]
