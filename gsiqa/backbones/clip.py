"""The towers of OpenAI's CLIP (Radford et al., 2021). Fewer blocks keep the first ones."""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from timm.layers import resample_abs_pos_embed
from torch import Tensor, nn

from gsiqa.backbones.base import Backbone
from gsiqa.backbones.clip_words import VOCABULARY_SIZE
from gsiqa.backbones.encoder_layer import EncoderLayer, from_multihead_attention
from gsiqa.backbones.state import State, renamed, take_weights
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.errors import GsiqaError, unknown

FILE = "open_clip_model.safetensors"
BLOCKS, HEAD_WIDTH, CONTEXT = 12, 64, 77
TEXT_WIDTH, IMAGE_WIDTH = 512, 768


@dataclass(frozen=True)
class Release:
    joint_width: int
    patch: int | None = None
    """None where the image tower is not a transformer."""


RELEASES = {
    "vit_base_patch32_clip_224.openai": Release(512, patch=32),
    "resnet50_clip.openai": Release(1024),
}


class _Tower(Backbone):
    def __init__(self, name: str, width: int, blocks: int, tokens: int, causal: bool) -> None:
        super().__init__()
        if name not in RELEASES:
            raise unknown("CLIP", name, RELEASES)
        if not 1 <= blocks <= BLOCKS:
            raise GsiqaError(f"A tower of {name} has 1 to {BLOCKS} blocks, not {blocks}.")
        self.name = name
        self.positions = nn.Parameter(0.02 * torch.randn(tokens, width))
        self.layers = nn.ModuleList(
            EncoderLayer(width, width // HEAD_WIDTH, 4 * width, _quick_gelu, causal=causal)
            for _ in range(blocks)
        )
        self.norm = nn.LayerNorm(width)
        self.projection = nn.Parameter(torch.randn(width, RELEASES[name].joint_width) / width**0.5)

    def load_pretrained(self, store: WeightStore) -> None:
        path = store.timm(self.name, FILE)
        take_weights(self, self.from_openai(read_tensors(path)), path)

    def from_openai(self, state: State) -> State:
        rules = {
            r"^transformer\.resblocks": "layers",
            r"\.ln_([12])\.": r".norm\1.",
            r"\.mlp\.c_fc": ".fc1",
            r"\.mlp\.c_proj": ".fc2",
            r"^positional_embedding": "positions",
            r"^ln_(final|post)": "norm",
            r"^(text_projection|proj)$": "projection",
        }
        return renamed(from_multihead_attention(state), rules)

    def _embedded(self, token: Float[Tensor, "batch width"]) -> Float[Tensor, "batch joint"]:
        with torch.autocast(token.device.type, enabled=False):
            return nn.functional.normalize(self.norm(token.float()) @ self.projection, dim=1)


class ClipText(_Tower):
    """`only` keeps those tokens' embeddings, in place of 25 million weights for all."""

    def __init__(self, name: str, blocks: int = BLOCKS, only: Tensor | None = None) -> None:
        super().__init__(name, TEXT_WIDTH, blocks, CONTEXT, causal=True)
        self.known: Tensor
        known = torch.arange(VOCABULARY_SIZE) if only is None else only.unique()
        self.register_buffer("known", known, persistent=False)
        self.token_embedding = nn.Embedding(len(known), TEXT_WIDTH)

    def forward(
        self, tokens: Int[Tensor, "prompts tokens"], context: Tensor | float = 0.0
    ) -> Float[Tensor, "prompts joint"]:
        """Unit vectors. `context` is added to the tokens' embeddings, in units of their spread."""
        x = self.token_embedding(torch.searchsorted(self.known, tokens))
        x = x + context * x.detach().std() + self.positions[: tokens.shape[1]]
        for layer in self.layers:
            x = layer(x)
        # The end of a prompt has the highest token.
        return self._embedded(x.take_along_dim(tokens.argmax(1)[:, None, None], 1)[:, 0])

    def from_openai(self, state: State) -> State:
        own = super().from_openai(renamed(state, {r"^(visual\.|logit_scale)": None}))
        if len(words := own.get("token_embedding.weight", ())) == VOCABULARY_SIZE:
            own["token_embedding.weight"] = torch.as_tensor(words)[self.known]
        return own


class ClipImage(_Tower):
    def __init__(self, name: str, size: int = 224, blocks: int = BLOCKS) -> None:
        patch = RELEASES[name].patch if name in RELEASES else size
        if not patch or size % patch:
            raise GsiqaError(f"{name} is not a ViT whose patches fill crops of {size} pixels.")
        self.grid = size // patch
        super().__init__(name, IMAGE_WIDTH, blocks, 1 + self.grid**2, causal=False)
        self.conv1 = nn.Conv2d(3, IMAGE_WIDTH, patch, stride=patch, bias=False)
        self.class_embedding = nn.Parameter(0.02 * torch.randn(IMAGE_WIDTH))
        self.ln_pre = nn.LayerNorm(IMAGE_WIDTH)

    def forward(self, images: Float[Tensor, "batch 3 size size"]) -> Float[Tensor, "batch joint"]:
        """Unit vectors."""
        patches = self.conv1(images).flatten(2).transpose(1, 2)
        x = torch.cat([self.class_embedding.expand(len(images), 1, -1), patches], dim=1)
        x = self.ln_pre(x + self.positions)
        for layer in self.layers:
            x = layer(x, first_only=layer is self.layers[-1])
        return self._embedded(x[:, 0])

    def from_openai(self, state: State) -> State:
        own = super().from_openai(renamed(state, {r"^(?!visual\.)": None, r"^visual\.": ""}))
        if "positions" in own:
            positions = own["positions"].float()[None]
            own["positions"] = resample_abs_pos_embed(positions, [self.grid, self.grid])[0]
        return own


def _quick_gelu(x: Tensor) -> Tensor:
    return x * torch.sigmoid(1.702 * x)
