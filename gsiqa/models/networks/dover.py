"""DOVER and DOVER-Mobile (Wu et al., 2023): a technical and an aesthetic branch."""

from collections.abc import Sequence

from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.state import State, as_linear, renamed
from gsiqa.backbones.swin_weights import KINETICS
from gsiqa.backbones.video_convnext import VideoConvNext
from gsiqa.backbones.video_swin import VideoSwin
from gsiqa.models.networks.clip_branch import AUTHORS_NAMES, ClipBranch
from gsiqa.models.output import Output
from gsiqa.models.samplers.fragments import PATCH

type Clips = Float[Tensor, "#batch 3 time height width"]


class Dover(nn.Module):
    def __init__(
        self,
        technical_backbone: str = KINETICS,
        technical_depths: tuple[int, ...] = (2, 2, 6, 2),
        aesthetic_backbone: str = "convnext_tiny.fb_in1k",
        aesthetic_depths: tuple[int, ...] = (3, 3, 9, 3),
        grid: int = 7,
        frames: int = 32,
        window: tuple[int, int, int] = (8, 7, 7),
        head_width: int = 64,
        dropout: float = 0.5,
        part_weights: tuple[float, float] = (1.0, 1.0),
        checkpoint_gradients: bool = False,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        technical: VideoSwin | VideoConvNext
        if technical_backbone.startswith("swin"):
            clip = (frames, grid * PATCH, grid * PATCH)
            technical = VideoSwin(
                technical_backbone, clip, window, technical_depths, True, checkpoint_gradients
            )
        else:
            technical = VideoConvNext(technical_backbone, technical_depths, checkpoint_gradients)
        aesthetic = VideoConvNext(aesthetic_backbone, aesthetic_depths, checkpoint_gradients)
        self.technical = ClipBranch(technical, head_width, dropout, 1 + len(further_scores))
        self.aesthetic = ClipBranch(aesthetic, head_width, dropout, 1 + len(further_scores))
        self.part_weights = part_weights

    def forward(self, fragments: Clips, resized: Clips) -> Output:
        """One resized view may stand beside several clips of fragments."""
        technical, aesthetic = self.technical(fragments), self.aesthetic(resized)
        score = self.part_weights[0] * technical + self.part_weights[1] * aesthetic
        parts = {"technical": technical, "aesthetic": aesthetic}
        return Output.from_columns(score, self.further_scores, parts)

    def from_authors(self, state: State) -> State:
        rules = AUTHORS_NAMES | {
            r"^(technical|aesthetic)_": r"\1.",
            r"downsample_layers\.0\.0": "stem",
            r"downsample_layers\.0\.1": "stem_norm",
            r"pwconv(\d)": r"mlp.fc\1",
            r"\.grn\.": ".mlp.norm.",
        }
        for stage in range(3):
            rules[rf"downsample_layers\.{stage + 1}\.0"] = f"downsample.{stage}.norm"
            rules[rf"downsample_layers\.{stage + 1}\.1"] = f"downsample.{stage}.conv"
        state = as_linear(renamed(state, rules), r"\.head\.")
        return {name: t.flatten() if ".mlp.norm." in name else t for name, t in state.items()}
