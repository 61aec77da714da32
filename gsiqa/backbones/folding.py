"""For scoring: work out once whatever depends on the weights alone."""

import copy
from typing import Any

from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def for_scoring(network: nn.Module) -> nn.Module:
    """A copy in which each module that has a `fold()` method has run it. It cannot be trained."""
    if not _foldable(network):
        return network
    network = copy.deepcopy(network).eval().requires_grad_(False)
    for module in _foldable(network):
        module.fold()
    return network


def fold_norm(parent: nn.Module | None, conv_name: str, norm_name: str) -> None:
    """Merge a BatchNorm into the convolution before it, if `parent` has the two."""
    conv = getattr(parent, conv_name, None)
    norm: Any = getattr(parent, norm_name, None)
    if isinstance(conv, nn.Conv2d) and type(norm) in (nn.BatchNorm2d, nn.SyncBatchNorm):
        setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
        setattr(parent, norm_name, nn.Identity())


def _foldable(network: nn.Module) -> list[Any]:
    return [module for module in network.modules() if callable(getattr(module, "fold", None))]
