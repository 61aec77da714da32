"""FAST-VQA, FAST-VQA-M and FasterVQA (Wu et al., 2022 and 2023): a Video Swin on fragments."""

from collections.abc import Sequence

from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.state import State, as_linear, renamed
from gsiqa.backbones.swin_weights import KINETICS
from gsiqa.backbones.video_swin import VideoSwin
from gsiqa.models.networks.clip_branch import AUTHORS_NAMES, ClipBranch
from gsiqa.models.output import Output
from gsiqa.models.samplers.fragments import PATCH


class FastVqa(nn.Module):
    def __init__(
        self,
        backbone: str = KINETICS,
        grid: int = 7,
        frames: int = 32,
        window: tuple[int, int, int] = (8, 7, 7),
        depths: tuple[int, ...] = (2, 2, 6, 2),
        gated: bool = True,
        dropout: float = 0.5,
        checkpoint_gradients: bool = False,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        clip = (frames, grid * PATCH, grid * PATCH)
        swin = VideoSwin(backbone, clip, window, depths, gated, checkpoint_gradients)
        self.branch = ClipBranch(swin, 64, dropout, 1 + len(further_scores))

    def forward(self, fragments: Float[Tensor, "batch 3 time height width"]) -> Output:
        return Output.from_columns(self.branch(fragments), self.further_scores)

    def from_authors(self, state: State) -> State:
        rules = AUTHORS_NAMES | {r"^(fragments|vqa)_": "branch."}
        return as_linear(renamed(state, rules), r"\.head\.")
