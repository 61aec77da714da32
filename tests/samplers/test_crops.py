import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.transforms.functional import normalize

from gsiqa.media.base import InMemory
from gsiqa.samplers.crops import Crops


def coordinates(height, width):
    y, x = np.mgrid[:height, :width]
    return np.dstack([y, x, x]).astype(np.uint8)


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 25))
def test_any_image_gives_whole_crops_that_depend_on_its_size_alone(height, width, count):
    sampler, image = Crops(size=32, eval_crops=count), coordinates(height, width)
    scored, drawn = sampler.sample(InMemory([image]), [None, np.random.default_rng(0)])
    assert scored["crops"].shape[1:] == drawn["crops"].shape[1:] == (32, 32, 3)
    (inverted,) = sampler.sample(InMemory([255 - image]), [None])
    assert (inverted["crops"] == 255 - scored["crops"]).all()


def test_evaluation_crops_reach_every_edge_and_every_quarter():
    (views,) = Crops(size=20, eval_crops=8).sample(InMemory([coordinates(120, 220)]), [None])
    corners = views["crops"][:, 0, 0, :2]
    assert (corners.min(0).tolist(), corners.max(0).tolist()) == ([0, 0], [100, 200])
    assert len({(y > 50, x > 100) for y, x in corners}) == 4


def test_training_crops_are_mirrored_sideways_and_never_upside_down():
    draws = [np.random.default_rng(seed) for seed in range(30)]
    drawn = Crops(size=8).sample(InMemory([coordinates(40, 40)]), draws)
    crops = np.concatenate([views["crops"] for views in drawn]).astype(int)
    assert set(crops[:, 1, 0, 0] - crops[:, 0, 0, 0]) == {1}
    assert set(crops[:, 0, 1, 1] - crops[:, 0, 0, 1]) == {1, -1}


def test_normalisation_is_torchvisions():
    view, sampler = torch.randint(256, (2, 5, 7, 3), dtype=torch.uint8), Crops()
    expected = normalize(view.permute(0, 3, 1, 2) / 255, sampler.mean, sampler.std)
    torch.testing.assert_close(sampler.normalise("crops", view), expected)
