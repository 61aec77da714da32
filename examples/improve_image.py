"""Improve an image by gradient descent on a scorer.

python examples/improve_image.py render.png photo.png dists better.png
"""

import sys

import torch
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import to_pil_image, to_tensor

import gsiqa


def improve(image: Tensor, reference: Tensor, scorer: str, steps: int = 100) -> Tensor:
    loss = gsiqa.as_loss(scorer)
    pixels = image.clone().requires_grad_()
    optimiser = torch.optim.Adam([pixels], lr=0.01)
    for _ in range(steps):
        optimiser.zero_grad()
        loss(pixels.clamp(0, 1), reference).backward()
        optimiser.step()
    return pixels.detach().clamp(0, 1)


if __name__ == "__main__":
    render, photo, name, out = sys.argv[1:]
    image, reference = (to_tensor(Image.open(file).convert("RGB")) for file in (render, photo))
    to_pil_image(improve(image, reference, name)).save(out)
