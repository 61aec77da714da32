"""Scaled dot-product attention, by the faster way for the device.

On a CPU without AMX, torch's fused kernel multiplies bfloat16 no faster than float32. Two plain
products take a half to a quarter of its time.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from gsiqa.backbones.pieces import joined

type Heads = Float[Tensor, "batch heads tokens width"]

CPU_SCORES_AT_ONCE = 1_000_000
"""Few enough to stay in the processor's cache between the steps that read them."""
MOST_KEPT_SCORES = 10_000_000
"""Of one sample in one layer. The plain products keep them all for the backward pass."""


def plain_is_faster(x: Tensor) -> bool:
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else x.dtype
    return x.is_cpu and dtype == torch.bfloat16 and not torch.cpu.get_capabilities().get("amx_bf16")


def attention(query: Heads, key: Heads, value: Heads, mask: Tensor | None = None) -> Heads:
    """`mask` is added to the scores or, if boolean, says which keys count."""
    batch, heads, tokens, width = query.shape
    scores_each = tokens * key.shape[2]
    too_many = query.requires_grad and heads * scores_each > MOST_KEPT_SCORES
    if too_many or not plain_is_faster(query):
        return F.scaled_dot_product_attention(query, key, value, mask)
    parts = [query * width**-0.5, key, value]
    if mask is not None:
        added = mask.to(query.dtype).log() if mask.dtype == torch.bool else mask
        parts.append(added.expand(batch, heads, -1, -1))
    step = heads_at_once(scores_each)
    return joined(
        [
            joined([_plain(*piece) for piece in _split(rows, step, axis=1)], axis=1)
            for rows in _split(parts, max(1, step // heads), axis=0)
        ]
    )


def heads_at_once(scores_each: int) -> int:
    return max(1, CPU_SCORES_AT_ONCE // scores_each)


def _split(parts: list[Tensor], step: int, axis: int) -> list[list[Tensor]]:
    return [*map(list, zip(*(part.split(step, axis) for part in parts), strict=True))]


def _plain(query: Heads, key: Heads, value: Heads, bias: Tensor | None = None) -> Heads:
    scores = query @ key.mT
    return (scores if bias is None else scores.add_(bias)).softmax(-1) @ value
