"""Attention within space-time windows, under a bias that depends on time only through its lag.

The bias comes compact, (heads, n, 2t − 1, n) for windows of t frames of n positions. Where it
differs between windows, those windows are folded into the heads.
"""

from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

from gsiqa.backbones.attention import Heads, attention, heads_at_once

type CompactBias = Float[Tensor, "heads n lags n"]


def attend(query: Heads, key: Heads, value: Heads, bias: CompactBias) -> Heads:
    bias = bias.to(query.dtype)
    if query.device.type == "cpu":
        return _InPieces.apply(query, key, value, bias)
    return at_once(query, key, value, bias)


def at_once(query: Heads, key: Heads, value: Heads, bias: CompactBias) -> Heads:
    return attention(query, key, value, _expanded(bias)[None])


def _lags(bias: CompactBias) -> list[Tensor]:
    """For each query time, a view of the lags to every key time."""
    frames = (bias.shape[2] + 1) // 2
    return [bias[:, :, frames - 1 - time : 2 * frames - 1 - time] for time in range(frames)]


def _expanded(bias: CompactBias) -> Float[Tensor, "heads tokens tokens"]:
    return torch.stack(_lags(bias), dim=1).flatten(3).flatten(1, 2)


def _pieces(count: int, scores_each: int) -> list[slice]:
    step = heads_at_once(scores_each)
    return [slice(start, start + step) for start in range(0, count, step)]


class _InPieces(torch.autograd.Function):
    """The CPU's fused kernel has no gradient for a bias, and its fallback keeps every score of
    every block. This one works the scores out again in the backward pass, a few heads at a time."""

    @staticmethod
    def forward(context: Any, query: Heads, key: Heads, value: Heads, bias: CompactBias) -> Heads:
        out = torch.empty_like(query)
        for heads in _pieces(query.shape[1], query.shape[2] ** 2):
            some = query[:, heads], key[:, heads], value[:, heads], bias[heads]
            out[:, heads] = at_once(*(each.detach() for each in some))
        context.save_for_backward(query, key, value, bias, out)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, d_out: Heads) -> tuple[Heads, Heads, Heads, CompactBias]:
        query, key, value, bias, out = context.saved_tensors
        scale, tokens = query.shape[-1] ** -0.5, query.shape[2]
        d_query, d_key, d_value = (torch.empty_like(query) for _ in range(3))
        d_bias = torch.zeros_like(bias, dtype=torch.promote_types(bias.dtype, torch.float32))
        baseline = (d_out * out).sum(-1, keepdim=True)
        for heads in _pieces(query.shape[1], tokens**2):
            full = _expanded(bias[heads])
            d_full = torch.zeros_like(full, dtype=d_bias.dtype)
            for rows in _pieces(len(query), full.numel()):
                at = (rows, heads)
                weights = (query[at] * scale @ key[at].mT).add_(full).softmax(-1)
                # Transposing the narrow factor spares a copy of the scores.
                d_value[at] = (d_out[at].mT @ weights).mT
                d_scores = (d_out[at] @ value[at].mT).sub_(baseline[at]).mul_(weights)
                d_query[at] = (d_scores @ key[at]).mul_(scale)
                d_key[at] = (query[at].mT @ d_scores).mul_(scale).mT
                d_full += d_scores[0] if len(d_scores) == 1 else d_scores.sum(0)
            lags = _lags(d_bias[heads])
            for lag, part in zip(lags, d_full.chunk(len(lags), dim=1), strict=True):
                lag += part.view(lag.shape)
        return d_query, d_key, d_value, d_bias.to(bias.dtype)
