"""LIQE (Zhang et al., 2023): CLIP chooses among prompts that name five levels of quality."""

from collections.abc import Sequence
from itertools import product
from typing import Literal

import torch
from jaxtyping import Float
from pydantic import PositiveFloat
from torch import Tensor, nn

from gsiqa.backbones.clip import TEXT_WIDTH, ClipImage, ClipText
from gsiqa.backbones.clip_words import tokenised
from gsiqa.backbones.state import State
from gsiqa.models.output import Output

QUALITIES = ("bad", "poor", "fair", "good", "perfect")
SCENES = (
    *("animal", "cityscape", "human", "indoor", "landscape", "night", "plant", "still_life"),
    "others",
)
DISTORTIONS = (
    *("jpeg2000 compression", "jpeg compression", "noise", "blur", "color", "contrast"),
    *("overexposure", "underexposure", "spatial", "quantization", "other"),
)
PROMPTS = {
    "quality": [f"a photo with {quality} quality" for quality in QUALITIES],
    "joint": [
        f"a photo of a {scene} with {distortion} artifacts, which is of {quality} quality"
        for quality, scene, distortion in product(QUALITIES, SCENES, DISTORTIONS)
    ],
}


class Liqe(nn.Module):
    """Scores run from 1 to 5. `joint` prompts are the released model's 495."""

    autocast_parts = ("image",)

    def __init__(
        self,
        backbone: str = "vit_base_patch32_clip_224.openai",
        size: int = 224,
        prompts: Literal["quality", "joint"] = "quality",
        image_blocks: int = 12,
        text_blocks: int = 12,
        whole_vocabulary: bool = True,
        tune_image: bool = True,
        sharpness: PositiveFloat = 100.0,
        further_scores: Sequence[str] = (),
    ) -> None:
        """`sharpness` multiplies the cosines. CLIP's is 100, and the authors do not train it."""
        super().__init__()
        self.further_scores = further_scores
        tokens = tokenised(PROMPTS[prompts])
        self.image = ClipImage(backbone, size, image_blocks).requires_grad_(tune_image)
        self.text = ClipText(backbone, text_blocks, only=None if whole_vocabulary else tokens)
        self.logit_scale: Tensor
        self.register_buffer("logit_scale", torch.tensor(sharpness).log())
        self.register_buffer("tokens", tokens, persistent=False)
        # CLIP has no word for what a column rates, so each further score learns its own shift of
        # the prompts' tokens, as in CoOp (Zhou et al., 2022).
        shape = (len(further_scores), 1, tokens.shape[1], TEXT_WIDTH)
        self.contexts = nn.Parameter(torch.randn(shape)) if further_scores else None
        self.meanings: Tensor | None
        self.register_buffer("meanings", None, persistent=False)

    def forward(self, crop_sets: Float[Tensor, "batch 3 crops size size"]) -> Output:
        seen = self.image(crop_sets.transpose(1, 2).flatten(0, 1))
        meanings = self._meanings() if self.meanings is None else self.meanings
        with torch.autocast(crop_sets.device.type, enabled=False):
            # The mean of a set's logits is taken before the softmax, not that of its scores after.
            logits = seen.unflatten(0, (len(crop_sets), -1)).mean(1) @ meanings.mT
            chances = (self.logit_scale.exp() * logits).softmax(2)
            levels = chances.unflatten(2, (len(QUALITIES), -1)).sum(3)
            scores = (levels * torch.arange(1, len(QUALITIES) + 1, device=seen.device)).sum(2)
        return Output.from_columns(scores.T, self.further_scores)

    def _meanings(self) -> Float[Tensor, "scores prompts joint"]:
        contexts = () if self.contexts is None else self.contexts.unbind()
        return torch.stack([self.text(self.tokens, context) for context in (0.0, *contexts)])

    def fold(self) -> None:
        self.meanings = self._meanings()
        del self.text

    def from_authors(self, state: State) -> State:
        own = {name: tensor for name, tensor in state.items() if name == "logit_scale"}
        for side, tower in (("image", self.image), ("text", self.text)):
            own |= {f"{side}.{name}": tensor for name, tensor in tower.from_openai(state).items()}
        return own
