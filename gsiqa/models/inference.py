"""Views to one score. Validation and the learned scorer both come through here."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor, nn

from gsiqa.errors import GsiqaError
from gsiqa.models.output import Output
from gsiqa.models.samplers.base import Sampler
from gsiqa.models.views import Tensors
from gsiqa.runtime.hardware import Precision, autocast

BYTES_AT_ONCE = {"cpu": 25 * 224 * 224 * 3, "other": 256 * 224 * 224 * 3}
"""Of views in one forward pass, which bounds its memory."""
MOST_STIMULI = {"cpu": 1, "other": 16}
"""In one forward pass. A CPU gains nothing by more, and a GPU would only give its scores later."""


def forward(network: nn.Module, sampler: Sampler, views: Tensors) -> Output:
    """Bytes are pixels, and get normalised. Other views, such as features, pass as they are."""
    pixels = {n: sampler.normalise(n, v) for n, v in views.items() if v.dtype == torch.uint8}
    return network(**views | pixels)


def most_stimuli(device: torch.device) -> int:
    return MOST_STIMULI.get(device.type, MOST_STIMULI["other"])


def raw_scores(
    network: nn.Module, sampler: Sampler, views: Tensors, precision: Precision
) -> dict[str, float]:
    """One stimulus's reported scores, each the mean over its views."""
    return next(each_raw_scores(network, sampler, [views], precision))


def each_raw_scores(
    network: nn.Module, sampler: Sampler, stimuli: Iterable[Tensors], precision: Precision
) -> Iterator[dict[str, float]]:
    """On a GPU neighbours of one shape share a pass, which changes scores by rounding alone."""
    device = next(network.parameters()).device
    for group in _groups(stimuli, device):
        means = _means(network, sampler, group, precision)
        for row in torch.stack(list(means.values()), dim=1).tolist():
            yield dict(zip(means, row, strict=True))


def _groups(stimuli: Iterable[Tensors], device: torch.device) -> Iterator[list[Tensors]]:
    group: list[Tensors] = []
    try:
        for views in stimuli:
            if group and any(view.shape != group[0][name].shape for name, view in views.items()):
                yield group
                group = []
            group.append(views)
            fitting = _bytes_at_once(device) // sum(view.nbytes for view in views.values())
            if len(group) >= min(fitting, most_stimuli(device)) or _uneven(views):
                yield group
                group = []
    except GsiqaError:
        # The rows before a bad file get their scores first, so that the fault falls on its row.
        yield from filter(None, [group])
        raise
    yield from filter(None, [group])


@torch.no_grad()
def _means(
    network: nn.Module, sampler: Sampler, group: list[Tensors], precision: Precision
) -> dict[str, Tensor]:
    device = next(network.parameters()).device
    moved = {
        name: [each[name].to(device, non_blocking=True) for each in group] for name in group[0]
    }
    views = {name: torch.cat(each) if each[1:] else each[0] for name, each in moved.items()}
    with autocast(precision, device):
        named = [forward(network, sampler, chunk).reported() for chunk in in_chunks(views, device)]
    joined = {name: torch.cat([each[name] for each in named]).float() for name in named[0]}
    return {name: values.view(len(group), -1).mean(1) for name, values in joined.items()}


def _bytes_at_once(device: torch.device) -> int:
    return BYTES_AT_ONCE.get(device.type, BYTES_AT_ONCE["other"])


def _uneven(views: Tensors) -> bool:
    """Such views, as DOVER's three clips and one, mean something only together."""
    return len({len(view) for view in views.values()}) > 1


def in_chunks(views: Tensors, device: torch.device) -> list[Tensors]:
    if _uneven(views):
        return [views]
    each = sum(view[0].numel() for view in views.values())
    at_once = max(1, _bytes_at_once(device) // each)
    pieces = zip(*(view.split(at_once) for view in views.values()), strict=True)
    return [dict(zip(views, piece, strict=True)) for piece in pieces]
