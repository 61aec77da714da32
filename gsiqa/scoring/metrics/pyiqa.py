"""Any metric of pyiqa. Its licence is non-commercial, so users install it themselves."""

import torch

from gsiqa.errors import GsiqaError, unknown
from gsiqa.scoring.metrics.base import Metric, Picture, Scores


class Pyiqa(Metric):
    def __init__(self, name: str, device: torch.device) -> None:
        super().__init__()
        try:
            import pyiqa
        except ImportError as error:
            raise GsiqaError(
                f"pyiqa:{name} needs pyiqa ({error}). Its licence is non-commercial, so gsiqa "
                "does not install it. If the licence suits you: pip install pyiqa"
            ) from None
        if name not in pyiqa.list_models():
            raise unknown("pyiqa metric", name, pyiqa.list_models())
        try:
            self.model = pyiqa.create_metric(name, device=device)
        except Exception as error:
            raise GsiqaError(f"pyiqa could not load {name}: {error}") from error
        self.higher_is_better = not self.model.lower_better
        self.needs_reference = self.model.metric_mode == "FR"

    def measure(self, render: Picture, reference: Picture | None) -> Scores:
        """In the number format that pyiqa chooses."""
        others = [reference.rgb] if reference and self.needs_reference else []
        try:
            # One by one, since several of its models take no batch.
            return torch.cat([self.model(rgb[None], *others).flatten() for rgb in render.rgb])
        except (AssertionError, RuntimeError, ValueError) as error:
            raise GsiqaError(str(error)) from error
