"""Views to one score. Validation and the learned scorer both come through here."""

from typing import Literal

import torch
from torch import Tensor, nn

from gsiqa.hardware import has_bfloat16
from gsiqa.output import Output
from gsiqa.samplers.base import Sampler
from gsiqa.views import Tensors

Precision = Literal["auto", "32-true", "bf16-mixed", "16-mixed"]

BYTES_AT_ONCE = {"cpu": 5 * 224 * 224 * 3, "other": 160 * 224 * 224 * 3}
"""Of views in one forward pass. Few enough on a CPU that activations stay in its caches."""


def resolved(precision: Precision, device: torch.device) -> Precision:
    if precision != "auto":
        return precision
    return "bf16-mixed" if has_bfloat16(device) else "32-true"


def forward(network: nn.Module, sampler: Sampler, views: Tensors) -> Output:
    return network(**{name: sampler.normalise(name, view) for name, view in views.items()})


@torch.no_grad()
def raw_scores(
    network: nn.Module, sampler: Sampler, views: Tensors, precision: Precision
) -> dict[str, Tensor]:
    """One stimulus's `score` and parts, each the mean over its views, left on the device.

    A stimulus never shares a forward pass with another, so its score cannot depend on a batch.
    """
    device = next(network.parameters()).device
    precision = resolved(precision, device)
    dtype = torch.float16 if precision == "16-mixed" else torch.bfloat16
    views = {name: view.to(device, non_blocking=True) for name, view in views.items()}
    with torch.autocast(device.type, dtype, enabled=precision != "32-true"):
        outputs = [forward(network, sampler, chunk) for chunk in _chunks(views, device)]
    named = [{"score": output.score, **output.parts} for output in outputs]
    return {name: torch.cat([each[name] for each in named]).float().mean() for name in named[0]}


def _chunks(views: Tensors, device: torch.device) -> list[Tensors]:
    if len(views) > 1:
        return [views]
    ((name, view),) = views.items()
    at_once = BYTES_AT_ONCE.get(device.type, BYTES_AT_ONCE["other"]) // view[0].numel()
    return [{name: chunk} for chunk in view.split(max(1, at_once))]
