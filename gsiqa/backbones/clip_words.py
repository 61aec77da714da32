"""CLIP's tokens for the words of our prompts, so that scoring needs no tokeniser or download."""

import re
from collections.abc import Sequence

import torch
from jaxtyping import Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gsiqa.errors import unknown

VOCABULARY_SIZE = 49408
START, END = 49406, 49407
WORDS = {
    ",": (267,),
    ".": (269,),
    "a": (320,),
    "animal": (4668,),
    "artifacts": (30249,),
    "bad": (2103,),
    "blur": (27976,),
    "cityscape": (40808,),
    "color": (3140,),
    "compression": (25638,),
    "contrast": (18501,),
    "fair": (2849,),
    "good": (886,),
    "human": (2751,),
    "indoor": (9546,),
    "is": (533,),
    "jpeg": (73, 11207),
    "jpeg2000": (73, 11207, 273, 271, 271, 271),
    "landscape": (5727,),
    "night": (930,),
    "noise": (9307,),
    "of": (539,),
    "other": (1010,),
    "others": (3326,),
    "overexposure": (8649, 13002, 35539),
    "perfect": (1878,),
    "photo": (1125,),
    "plant": (3912,),
    "poor": (3665,),
    "quality": (3027,),
    "quantization": (31540, 3683),
    "spatial": (22022,),
    "still_life": (1170, 318, 970),
    "underexposure": (21675, 87, 35539),
    "which": (1448,),
    "with": (593,),
}


def tokenised(prompts: Sequence[str]) -> Int[Tensor, "prompts tokens"]:
    """Padded to the longest prompt. CLIP pads to 77, but no token sees those after it."""
    rows = []
    for prompt in prompts:
        words = re.findall(r"\w+|\S", prompt.lower())
        if missing := [word for word in words if word not in WORDS]:
            raise unknown("prompt word", missing[0], WORDS)
        rows.append(torch.tensor([START, *(token for word in words for token in WORDS[word]), END]))
    return pad_sequence(rows, batch_first=True)
