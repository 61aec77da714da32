"""Run a network's frozen part, on the device that the network is on."""

import hashlib
import threading
from functools import cached_property

import numpy as np
import torch
from torch import nn

from gsiqa.backbones.folding import for_scoring
from gsiqa.media.base import InMemory
from gsiqa.models.samplers.base import Sampler
from gsiqa.models.samplers.video import VideoSampler
from gsiqa.runtime.hardware import Precision, autocast, resolved
from gsiqa.runtime.seeds import digest, generator_for

_turn = threading.Lock()
"""Threads decode side by side, and take the network in turns."""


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
        """Names how features are computed.

        What a fixed clip gives stands for all that weights do not show: the network's options,
        its code, the libraries and the processor's arithmetic. Options of the head leave it alone.
        """
        assert isinstance(self.sampler, VideoSampler)
        shape = (4, 96, 128, 6 if self.sampler.uses_reference else 3)
        probe = InMemory(list(generator_for("probe").integers(256, size=shape, dtype=np.uint8)))
        _, features = self.sampler.sample_with_features(probe, [], self._features)
        content = hashlib.sha256(b"" if features is None else features.tobytes())
        for tensor in self.frozen.state_dict().values():
            content.update(tensor.cpu().flatten().view(torch.uint8).numpy())
        return digest(content.hexdigest(), self.device.type, resolved(self.precision, self.device))

    @cached_property
    def _fast(self) -> nn.Module:
        return for_scoring(self.frozen)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return self._features(pixels)

    @torch.no_grad()
    def _features(self, pixels: np.ndarray) -> np.ndarray:
        inputs = self.sampler.normalise("features", torch.from_numpy(pixels).to(self.device))
        with _turn, autocast(self.precision, self.device):
            return self._fast(inputs).float().cpu().numpy()
