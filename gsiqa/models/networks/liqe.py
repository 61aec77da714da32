"""LIQE (Zhang et al., 2023): CLIP chooses among prompts that name five levels of quality."""

from itertools import product
from typing import Literal

import torch
from jaxtyping import Float
from pydantic import PositiveFloat
from torch import Tensor, nn

from gsiqa.backbones.clip import ClipImage, ClipText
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
    ) -> None:
        """`sharpness` multiplies the cosines. CLIP's is 100, and the authors do not train it."""
        super().__init__()
        tokens = tokenised(PROMPTS[prompts])
        self.image = ClipImage(backbone, size, image_blocks).requires_grad_(tune_image)
        self.text = ClipText(backbone, text_blocks, only=None if whole_vocabulary else tokens)
        self.logit_scale: Tensor
        self.register_buffer("logit_scale", torch.tensor(sharpness).log())
        self.register_buffer("tokens", tokens, persistent=False)
        self.meanings: Tensor | None
        self.register_buffer("meanings", None, persistent=False)

    def forward(self, crop_sets: Float[Tensor, "batch 3 crops size size"]) -> Output:
        seen = self.image(crop_sets.transpose(1, 2).flatten(0, 1))
        meanings = self.text(self.tokens) if self.meanings is None else self.meanings
        with torch.autocast(crop_sets.device.type, enabled=False):
            # The mean of a set's logits is taken before the softmax, not that of its scores after.
            logits = seen.unflatten(0, (len(crop_sets), -1)).mean(1) @ meanings.T
            chances = (self.logit_scale.exp() * logits).softmax(1)
            levels = chances.unflatten(1, (len(QUALITIES), -1)).sum(2)
            return Output((levels * torch.arange(1, len(QUALITIES) + 1, device=seen.device)).sum(1))

    def fold(self) -> None:
        self.meanings = self.text(self.tokens)
        del self.text

    def from_authors(self, state: State) -> State:
        own = {name: tensor for name, tensor in state.items() if name == "logit_scale"}
        for side, tower in (("image", self.image), ("text", self.text)):
            own |= {f"{side}.{name}": tensor for name, tensor in tower.from_openai(state).items()}
        return own
