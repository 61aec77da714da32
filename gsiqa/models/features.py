"""Run a network's frozen part, on the device that the network is on."""

import hashlib
from functools import cached_property

import numpy as np
import torch
from torch import nn

from gsiqa.backbones.folding import for_scoring
from gsiqa.models.samplers.base import Sampler
from gsiqa.runtime.hardware import Precision, autocast, resolved
from gsiqa.runtime.seeds import digest


class Extractor:
    def __init__(self, frozen: nn.Module, sampler: Sampler, precision: Precision) -> None:
        self.frozen, self.sampler, self.precision = frozen, sampler, precision

    @classmethod
    def of(cls, network: nn.Module, sampler: Sampler, precision: Precision) -> Extractor | None:
        frozen = getattr(network, "frozen", None)
        return cls(frozen, sampler, precision) if frozen is not None else None

    @property
    def device(self) -> torch.device:
        return next(self.frozen.parameters()).device

    @cached_property
    def key(self) -> str:
        """Names the features: other weights or another number format give others."""
        weights = hashlib.sha256()
        for tensor in self.frozen.state_dict().values():
            weights.update(tensor.cpu().numpy().tobytes())
        return digest(weights.hexdigest(), self.device.type, resolved(self.precision, self.device))

    @cached_property
    def _fast(self) -> nn.Module:
        return for_scoring(self.frozen)

    @torch.no_grad()
    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        inputs = self.sampler.normalise("features", torch.from_numpy(pixels).to(self.device))
        with autocast(self.precision, self.device):
            return self._fast(inputs).float().cpu().numpy()
