"""Video Swin-T (Liu et al., 2022) with FAST-VQA's gated position bias."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gsiqa.backbones import swin_weights
from gsiqa.backbones.base import Backbone
from gsiqa.backbones.state import take_weights
from gsiqa.backbones.swin_block import Merging, SwinBlock, Tokens
from gsiqa.backbones.weights import WeightStore
from gsiqa.backbones.window_layout import Size, WindowLayout
from gsiqa.errors import GsiqaError

WIDTH, PATCH = 96, (2, 4, 4)
GATED_STAGES = 3


class VideoSwin(Backbone):
    """Fewer or shorter stages keep the first blocks of each, and their pretrained weights."""

    def __init__(
        self,
        name: str,
        clip: Size,
        window: Size,
        depths: Sequence[int],
        gated: bool,
        checkpoint_gradients: bool = False,
    ) -> None:
        super().__init__()
        self.name, self.clip, self.window = swin_weights.checked_name(name), clip, window
        self.width = WIDTH * 2 ** (len(depths) - 1)
        if clip[0] % 2 or any(side % (self.width // WIDTH * 4) for side in clip[1:]):
            raise GsiqaError(f"Clips of {clip} cannot be halved by {len(depths)} Swin stages.")
        embedding = {"proj": nn.Conv3d(3, WIDTH, PATCH, PATCH), "norm": nn.LayerNorm(WIDTH)}
        self.patch_embed = nn.ModuleDict(embedding)
        drop_paths = iter(torch.linspace(0, 0.1, sum(depths), device="cpu").tolist())
        self.layers = nn.ModuleList(
            SwinStage(
                WIDTH * 2**stage,
                (clip[0] // 2, clip[1] // 4 >> stage, clip[2] // 4 >> stage),
                window,
                [next(drop_paths) for _ in range(depth)],
                gated and stage < GATED_STAGES,
                merges=stage < len(depths) - 1,
                checkpoint_gradients=checkpoint_gradients,
            )
            for stage, depth in enumerate(depths)
        )
        self.norm = nn.LayerNorm(self.width)

    def forward(self, clips: Float[Tensor, "batch 3 time height width"]) -> Tokens:
        if clips.shape[2:] != self.clip:
            raise GsiqaError(f"This network takes clips of {self.clip}, not {(*clips.shape[2:],)}.")
        x = self.patch_embed["norm"](self.patch_embed["proj"](clips).flatten(2).transpose(1, 2))
        for stage in self.layers:
            x = stage(x)
        return self.norm(x)

    def load_pretrained(self, store: WeightStore) -> None:
        state = swin_weights.pretrained(self.name, self.window, store)
        own = self.state_dict()
        # As the authors have it, fragment tables that the source lacks start at zero.
        state = {name: own[name] for name in own if "fragment" in name} | state
        if len(self.layers) < 4:
            state |= {name: own[name] for name in ("norm.weight", "norm.bias")}
        take_weights(self, state, self.name)


class SwinStage(nn.Module):
    def __init__(
        self,
        width: int,
        size: Size,
        window: Size,
        drop_paths: list[float],
        gated: bool,
        merges: bool,
        checkpoint_gradients: bool,
    ) -> None:
        super().__init__()
        self.size, self.checkpoint_gradients = size, checkpoint_gradients
        self.layouts = nn.ModuleList(
            WindowLayout(size, window, shifted) for shifted in (False, True)
        )
        self.blocks = nn.ModuleList(SwinBlock(width, window, gated, rate) for rate in drop_paths)
        self.downsample = Merging(width) if merges else None

    def forward(self, x: Tokens) -> Tokens:
        for index, block in enumerate(self.blocks):
            layout = self.layouts[index % 2]
            if self.checkpoint_gradients and torch.is_grad_enabled():
                x = checkpoint(block, x, layout, use_reentrant=False)
            else:
                x = block(x, layout)
        return self.downsample(x, self.size) if self.downsample else x
