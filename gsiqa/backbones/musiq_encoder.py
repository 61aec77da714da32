"""MUSIQ below its head: a small ResNet on each patch, then a transformer over all of them."""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from gsiqa.backbones.base import Backbone
from gsiqa.backbones.encoder_layer import EncoderLayer
from gsiqa.backbones.pieces import in_pieces
from gsiqa.backbones.state import State, renamed, take_weights, unwrapped
from gsiqa.backbones.weights import WeightStore, read_tensors

NAME = "musiq_imagenet_pretrain"
URL = (
    "https://huggingface.co/chaofengc/IQA-PyTorch-Weights/resolve/main/"
    "musiq_imagenet_pretrain-51d9b0a5.pth"
)
HEAD_WIDTH = 64
PATCHES_A_THREAD = 32


class PatchTransformer(nn.Module):
    """`patches` turns each patch into so many `features`."""

    def __init__(
        self, patches: nn.Module, features: int, grid: int, scales: int, width: int, layers: int
    ) -> None:
        super().__init__()
        self.grid, heads = grid, max(1, width // HEAD_WIDTH)
        self.patches, self.embedding = patches, nn.Linear(features, width)
        self.positions = nn.Parameter(0.02 * torch.randn(1, grid**2, width))
        self.scales = nn.Parameter(0.02 * torch.randn(scales, width))
        self.cls = nn.Parameter(torch.zeros(1, 1, width))
        self.layers = nn.ModuleList(
            EncoderLayer(width, heads, 3 * width, F.gelu, epsilon=1e-6) for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width, 1e-6)

    def forward(
        self,
        patches: Float[Tensor, "batch 3 tokens patch patch"],
        places: Int[Tensor, "batch tokens 3"],
    ) -> Float[Tensor, "batch width"]:
        each = patches.transpose(1, 2).flatten(0, 1).contiguous(memory_format=torch.channels_last)
        x = self.embedding(in_pieces(self.patches, each, PATCHES_A_THREAD))
        scale, row, column = places.unbind(2)
        x = x.view(*scale.shape, -1) + F.embedding(row * self.grid + column, self.positions[0])
        x = x + F.embedding((scale - 1).clamp(min=0), self.scales)
        x = torch.cat([self.cls.expand(len(x), 1, -1), x], dim=1)
        # An image by itself is never padded.
        real = F.pad(scale > 0, (1, 0), value=True) if len(x) > 1 else None
        for layer in self.layers:
            x = layer(x, real, first_only=layer is self.layers[-1])
        return self.norm(x[:, 0])


class MusiqEncoder(PatchTransformer, Backbone):
    """With the authors' patch encoder, and so with their ImageNet weights."""

    def load_pretrained(self, store: WeightStore) -> None:
        path = store.url(NAME, URL)
        take_weights(self, from_port(unwrapped(read_tensors(path), path)), path)


def from_port(state: State) -> State:
    """From the names of IQA-PyTorch, which has converted the authors' JAX weights."""
    rules = {
        r"^(conv|gn)_root": r"patches.root.\1",
        r"^block1\.(conv|gn)_proj": r"patches.shortcut.\1",
        r"^block1\.(conv|gn)1": r"patches.narrow.\1",
        r"^block1\.(conv|gn)2": r"patches.mix.\1",
        r"^block1\.(conv|gn)3": r"patches.widen.\1",
        r"^transformer_encoder\.": "",
        r"^posembed_input\.position_emb": "positions",
        r"^scaleembed_input\.scale_emb": "scales",
        r"^encoder_norm": "norm",
        r"^transformer\.encoderblock_": "layers.",
        r"\.(attention|mlp)\.": ".",
    }
    return renamed(state, rules)


class PatchEncoder(nn.Module):
    def __init__(self, patch: int, width: int = 64) -> None:
        super().__init__()
        self.features = 4 * width * (patch // 4) ** 2
        self.root = NormedConv(3, width, 7, stride=2, epsilon=1e-6)
        self.narrow, self.mix = NormedConv(width, width, 1), NormedConv(width, width, 3)
        self.widen, self.shortcut = (NormedConv(width, 4 * width, 1) for _ in range(2))
        self.to(memory_format=torch.channels_last)

    def forward(self, patches: Float[Tensor, "n 3 patch patch"]) -> Float[Tensor, "n features"]:
        # TensorFlow pads more after than before. Pooling first leaves the ReLU less to do.
        x = self.root(F.pad(patches, (2, 3, 2, 3)))
        x = F.max_pool2d(x, 3, stride=2, ceil_mode=True).relu()
        x = self.widen(self.mix(self.narrow(x).relu_()).relu_()).add_(self.shortcut(x)).relu_()
        return x.permute(0, 2, 3, 1).flatten(1)


class NormedConv(nn.Module):
    """A convolution with standardised weights, then GroupNorm."""

    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int = 1, epsilon: float = 1e-4
    ) -> None:
        super().__init__()
        padding = size // 2 if stride == 1 else 0
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, bias=False)
        self.gn = nn.GroupNorm(32, outputs, epsilon)
        self._folded = False

    def forward(self, x: Tensor) -> Tensor:
        weight = self.conv.weight if self._folded else self._standardised()
        return self.gn(F.conv2d(x, weight, None, self.conv.stride, self.conv.padding))

    def fold(self) -> None:
        self.conv.weight.copy_(self._standardised())
        self._folded = True

    def _standardised(self) -> Tensor:
        spread, mean = torch.std_mean(self.conv.weight, (1, 2, 3), keepdim=True)
        return (self.conv.weight - mean) / (spread + 1e-5)
