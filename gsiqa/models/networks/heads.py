"""The last layer of a regressor."""

from torch import nn


def flat_head(inputs: int, scores: int) -> nn.Linear:
    """Starts at one score for every image. Random weights would score the content instead, and
    a short run does not unlearn that."""
    head = nn.Linear(inputs, scores)
    nn.init.zeros_(head.weight)
    nn.init.constant_(head.bias, 0.5)
    return head
