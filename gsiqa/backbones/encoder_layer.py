"""The pre-norm transformer layer that CLIP, MUSIQ and TReS share."""

import re
from collections.abc import Callable

import torch.nn.functional as F
from jaxtyping import Bool, Float
from torch import Tensor, nn

from gsiqa.backbones.attention import attention
from gsiqa.backbones.state import State
from gsiqa.errors import GsiqaError

type Tokens = Float[Tensor, "batch tokens width"]


class EncoderLayer(nn.Module):
    def __init__(
        self,
        width: int,
        heads: int,
        hidden: int,
        activation: Callable[[Tensor], Tensor],
        epsilon: float = 1e-5,
        dropout: float = 0.0,
        causal: bool = False,
    ) -> None:
        super().__init__()
        if width % heads:
            raise GsiqaError(f"A width of {width} cannot be shared between {heads} heads.")
        self.heads, self.activation, self.causal = heads, activation, causal
        self.norm1, self.norm2 = (nn.LayerNorm(width, epsilon) for _ in range(2))
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.fc1, self.fc2 = nn.Linear(width, hidden), nn.Linear(hidden, width)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        x: Tokens,
        real: Bool[Tensor, "batch tokens"] | None = None,
        positions: Float[Tensor, "tokens width"] | None = None,
        first_only: bool = False,
    ) -> Tokens:
        """Only `real` tokens are attended to, and `positions` mark queries and keys alone.

        `first_only` gives the class token by itself, which is all that a last layer is read for.
        """
        normed = self.norm1(x)
        marked = normed if positions is None else normed + positions
        wanted = slice(1 if first_only else None)
        query, key, value = (
            tokens.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for tokens in (self.query(marked[:, wanted]), self.key(marked), self.value(normed))
        )
        mask = None if real is None else real[:, None, None]
        if (dropout := self.dropout.p * self.training) or self.causal:
            attended = F.scaled_dot_product_attention(query, key, value, mask, dropout, self.causal)
        else:
            attended = attention(query, key, value, mask)
        x = x[:, wanted] + self.dropout(self.out(attended.transpose(1, 2).flatten(2)))
        return x + self.dropout(self.fc2(self.dropout(self.activation(self.fc1(self.norm2(x))))))


def from_multihead_attention(state: State) -> State:
    """Give the weights of each `nn.MultiheadAttention` this layer's names."""
    result = {}
    for name, tensor in state.items():
        if match := re.fullmatch(r"(.*)\.\w+\.in_proj_(weight|bias)", name):
            for part, third in zip(("query", "key", "value"), tensor.tensor_split(3), strict=True):
                result[f"{match[1]}.{part}.{match[2]}"] = third
        else:
            result[re.sub(r"\.\w+\.out_proj\.", ".out.", name)] = tensor
    return result
