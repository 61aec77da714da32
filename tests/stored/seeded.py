"""The weights and pixels behind the scores in `format_1_models.json.gz`. Neither may change."""

from zlib import crc32

import numpy as np
import torch

POSITIVE = ("weight", "running_var", "square", "costs", "damage_moments.mean", "score.3.bias")


def weights(shapes):
    return {name: _tensor(name, shape) for name, shape in shapes.items()}


def _tensor(name, shape):
    if name.endswith("num_batches_tracked"):
        return torch.tensor(0)
    rng = np.random.default_rng(crc32(name.encode()))
    noise = torch.as_tensor(rng.random(shape, dtype=np.float32)) * 2 - 1
    if len(shape) > 1 and not name.endswith(("costs", "log_gains")):
        return noise * (3 / noise[0].numel()) ** 0.5
    return 0.1 * noise + name.endswith(POSITIVE)


def pixels(kind):
    """A render and its reference, with slopes so that a view from the wrong place shows."""
    rng = np.random.default_rng(0)
    time, y, x, colour = np.ogrid[:12, :72, :80, :3]
    reference = 4 * time + y + x * colour / 2 + rng.integers(40, size=(12, 72, 80, 3))
    pair = np.uint8([reference + rng.integers(15, size=reference.shape), reference])
    return pair if kind == "video" else pair[:, 0]
