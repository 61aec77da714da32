"""CLIP-IQA (Wang et al., 2023), with the authors' one pair of prompts."""

from typing import Any

import timm
import torch
import torch.nn.functional as F
from timm.models.byobnet import checkpoint_filter_fn
from torch import Tensor, nn

from gsiqa.backbones.clip import FILE, ClipText
from gsiqa.backbones.clip_words import tokenised
from gsiqa.backbones.state import take_weights
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.scoring.metrics.base import Metric, Picture, Scores

NAME = "resnet50_clip.openai"
PROMPTS = ("Good photo.", "Bad photo.")


class ClipIqa(Metric):
    smallest_side, perfect = 32, 1.0
    prompts: Tensor

    def __init__(self, weights: WeightStore) -> None:
        super().__init__()
        path = weights.timm(NAME, FILE)
        state, tokens = read_tensors(path), tokenised(PROMPTS)
        text = ClipText(NAME, only=tokens).eval()
        take_weights(text, text.from_openai(state), path)
        with torch.no_grad():
            self.register_buffer("prompts", text(tokens) * state["logit_scale"].float().exp())

        tower: Any = timm.create_model(NAME)
        own = checkpoint_filter_fn(state, tower)
        # Without positions the tower takes a whole picture of any size, as in the paper.
        own["head.pos_embed"] = torch.zeros_like(own["head.pos_embed"])
        take_weights(tower, own, path)
        for module in tower.modules():
            # timm's shortcuts round odd sizes up, and then do not fit. OpenAI's round down.
            if isinstance(module, nn.AvgPool2d):
                module.ceil_mode = False
        self.tower = tower.to(memory_format=torch.channels_last)
        self.normalisation = timm.data.resolve_model_data_config(self.tower)

    def forward(self, render: Picture, reference: None) -> Scores:
        pixels = render.normalised(self.normalisation["mean"], self.normalisation["std"])
        seen = self.tower(pixels.contiguous(memory_format=torch.channels_last))
        return (F.normalize(seen, dim=1) @ self.prompts.T).softmax(1)[:, 0]
