import numpy as np
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from gsiqa.media.base import InMemory
from gsiqa.models.samplers.multiscale import Multiscale


def by_torch(image, long_side):
    """Patches and grid cells, by interpolating, padding and unfolding floats."""
    x = torch.from_numpy(image).permute(2, 0, 1)[None].float()
    if long_side:
        size = [max(1, round(n * (long_side / max(image.shape[:2])))) for n in image.shape[:2]]
        x = F.interpolate(x, size, mode="bicubic")
    below, right = (-side % 32 for side in x.shape[2:])
    x = F.pad(x, (right // 2, right - right // 2, below // 2, below - below // 2), value=127.5)
    cells = [F.interpolate(torch.arange(10.0)[None, None], n // 32)[0, 0] for n in x.shape[2:]]
    patches = F.unfold(x, 32, stride=32)[0].T.view(-1, 3, 32, 32).permute(0, 2, 3, 1)
    return patches.numpy(), torch.cartesian_prod(*cells).numpy()


@given(st.integers(1, 120), st.integers(1, 800))
def test_patches_and_places_are_torchs_to_within_rounding(height, width):
    image = np.random.default_rng(0).integers(70, 180, (height, width, 3), dtype=np.uint8)
    (views,) = Multiscale(long_sides=(96, 40)).sample(InMemory([image]), [None])
    for scale, long_side in enumerate((40, 96, None), 1):
        patches, cells = by_torch(image, long_side)
        own = views["places"][..., 0] == scale
        np.testing.assert_allclose(views["patches"][own], patches, atol=1.5)
        np.testing.assert_array_equal(views["places"][own][:, 1:], cells)


def test_training_takes_some_patches_of_the_image_or_of_its_mirror():
    image = np.random.default_rng(0).integers(256, size=(320, 320, 3), dtype=np.uint8)
    sampler, sides = Multiscale(long_sides=(32, 64), train_patches=7), set()
    for views in sampler.sample(InMemory([image]), np.random.default_rng(0).spawn(12)):
        assert views["places"][0, :, 0].tolist() == [1, *[2] * 4, *[3] * 7]
        cells = 32 * views["places"][0, 5:, 1:]
        (side,) = (
            side
            for side in (1, -1)
            if np.array_equal(
                views["patches"][0, 5:],
                [image[:, ::side][y : y + 32, x : x + 32] for y, x in cells],
            )
        )
        sides.add(side)
    assert sides == {1, -1}
