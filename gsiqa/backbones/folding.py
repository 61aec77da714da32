"""For scoring: work out once whatever depends on the weights alone."""

import copy
from collections.abc import Iterator
from typing import Any

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from gsiqa.runtime.hardware import Precision, autocast


def for_scoring(network: nn.Module, precision: Precision = "32-true") -> nn.Module:
    """A copy in which each module that has a `fold()` method has run it. It cannot be trained.

    A module's `autocast_parts` names the children that never run outside autocast. Their weights
    are rounded here as it would round them at every call, so the copy needs that `precision`.
    """
    if next(_foldable(network), None) is None and not _autocast_layers(network):
        return network
    network = copy.deepcopy(network).eval().requires_grad_(False)
    for module in _foldable(network):
        module.fold()
    for layer in _autocast_layers(network):
        device = layer.weight.device
        with autocast(precision, device):
            if torch.is_autocast_enabled(device.type):
                layer.to(torch.get_autocast_dtype(device.type))
    return network


def fold_norm(parent: nn.Module | None, conv_name: str, norm_name: str) -> None:
    """Merge a BatchNorm into the convolution before it, if `parent` has the two."""
    conv = getattr(parent, conv_name, None)
    norm: Any = getattr(parent, norm_name, None)
    if isinstance(conv, nn.Conv2d) and type(norm) in (nn.BatchNorm2d, nn.SyncBatchNorm):
        setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
        setattr(parent, norm_name, nn.Identity())


def _foldable(network: nn.Module) -> Iterator[Any]:
    """One by one, since folding a module may replace its children."""
    return (module for module in network.modules() if callable(getattr(module, "fold", None)))


def _autocast_layers(network: nn.Module) -> list[nn.Linear | nn.Conv2d | nn.Conv3d]:
    return [
        layer
        for module in network.modules()
        for name in getattr(module, "autocast_parts", ())
        for layer in module.get_submodule(name).modules()
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.Conv3d)
    ]
