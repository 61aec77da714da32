"""Views to one score. Validation and the learned scorer both come through here."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor, nn

from gsiqa.errors import GsiqaError
from gsiqa.models.output import Output
from gsiqa.models.samplers.base import Sampler
from gsiqa.models.views import Tensors
from gsiqa.runtime.hardware import Precision, autocast

BYTES_AT_ONCE = {"cpu": 25 * 224 * 224 * 3, "other": 160 * 224 * 224 * 3}
"""Of views in one forward pass, which bounds its memory."""
SHARED_BYTES = BYTES_AT_ONCE | {"cpu": 0}
"""Of several stimuli's views in one pass. A CPU gains nothing by it."""
MOST_STIMULI = 16
"""In one forward pass. More would only delay their scores."""


def forward(network: nn.Module, sampler: Sampler, views: Tensors) -> Output:
    """Bytes are pixels, and get normalised. Other views, such as features, pass as they are."""
    pixels = {n: sampler.normalise(n, v) for n, v in views.items() if v.dtype == torch.uint8}
    return network(**views | pixels)


def raw_scores(
    network: nn.Module, sampler: Sampler, views: Tensors, precision: Precision
) -> dict[str, Tensor]:
    """One stimulus's reported scores, each the mean over its views, left on the device."""
    means = _means(network, sampler, [views], precision)
    return {name: values[0] for name, values in means.items()}


def each_raw_scores(
    network: nn.Module, sampler: Sampler, stimuli: Iterable[Tensors], precision: Precision
) -> Iterator[dict[str, Tensor]]:
    """`raw_scores` of each, on the host. On a GPU neighbours of one shape share a forward pass,
    which changes their scores by rounding alone."""
    device = next(network.parameters()).device
    for group in _groups(stimuli, SHARED_BYTES.get(device.type, SHARED_BYTES["other"])):
        means = _means(network, sampler, group, precision)
        for row in torch.stack(list(means.values()), dim=1).cpu():
            yield dict(zip(means, row, strict=True))


def _groups(stimuli: Iterable[Tensors], most_bytes: int) -> Iterator[list[Tensors]]:
    group: list[Tensors] = []
    try:
        for views in stimuli:
            if group and any(view.shape != group[0][name].shape for name, view in views.items()):
                yield group
                group = []
            group.append(views)
            size = sum(view.nbytes for view in views.values())
            if (len(group) + 1) * size > most_bytes or len(group) == MOST_STIMULI or _uneven(views):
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


def _uneven(views: Tensors) -> bool:
    """Such views, as DOVER's three clips and one, mean something only together."""
    return len({len(view) for view in views.values()}) > 1


def in_chunks(views: Tensors, device: torch.device) -> list[Tensors]:
    if _uneven(views):
        return [views]
    each = sum(view[0].numel() for view in views.values())
    at_once = max(1, BYTES_AT_ONCE.get(device.type, BYTES_AT_ONCE["other"]) // each)
    pieces = zip(*(view.split(at_once) for view in views.values()), strict=True)
    return [dict(zip(views, piece, strict=True)) for piece in pieces]
