"""Views to one score. Validation and the learned scorer both come through here."""

import torch
from torch import Tensor, nn

from gsiqa.models.output import Output
from gsiqa.models.samplers.base import Sampler
from gsiqa.models.views import Tensors
from gsiqa.runtime.hardware import Precision, autocast

BYTES_AT_ONCE = {"cpu": 25 * 224 * 224 * 3, "other": 160 * 224 * 224 * 3}
"""Of views in one forward pass, which bounds its memory."""


def forward(network: nn.Module, sampler: Sampler, views: Tensors) -> Output:
    """Bytes are pixels, and get normalised. Other views, such as features, pass as they are."""
    pixels = {n: sampler.normalise(n, v) for n, v in views.items() if v.dtype == torch.uint8}
    return network(**views | pixels)


@torch.no_grad()
def raw_scores(
    network: nn.Module, sampler: Sampler, views: Tensors, precision: Precision
) -> dict[str, Tensor]:
    """One stimulus's reported scores, each the mean over its views, left on the device.

    A stimulus never shares a forward pass with another, so its score cannot depend on a batch.
    """
    device = next(network.parameters()).device
    views = {name: view.to(device, non_blocking=True) for name, view in views.items()}
    with autocast(precision, device):
        outputs = [forward(network, sampler, chunk) for chunk in in_chunks(views, device)]
    named = [output.reported() for output in outputs]
    return {name: torch.cat([each[name] for each in named]).float().mean() for name in named[0]}


def in_chunks(views: Tensors, device: torch.device) -> list[Tensors]:
    if len({len(view) for view in views.values()}) > 1:
        return [views]
    each = sum(view[0].numel() for view in views.values())
    at_once = max(1, BYTES_AT_ONCE.get(device.type, BYTES_AT_ONCE["other"]) // each)
    pieces = zip(*(view.split(at_once) for view in views.values()), strict=True)
    return [dict(zip(views, piece, strict=True)) for piece in pieces]
