import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision.transforms.functional import five_crop, normalize, resize

from gsiqa.media.base import InMemory
from gsiqa.models.samplers.crop_sets import CropSets
from gsiqa.models.samplers.crops import Crops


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


def test_five_crops_of_a_resized_image_are_torchvisions():
    image = np.random.default_rng(0).integers(256, size=(101, 172, 3), dtype=np.uint8)
    (views,) = Crops(size=32, short_side=40, eval_crops="five").sample(InMemory([image]), [None])
    expected = np.stack(five_crop(resize(Image.fromarray(image), 40), 32))
    np.testing.assert_allclose(views["crops"], expected.astype(int), atol=1)


def test_a_whole_image_is_scored_and_crops_are_trained_on():
    sampler, image = Crops(size=8, eval_crops="whole", flip_vertically=True), coordinates(40, 50)
    scored, *drawn = sampler.sample(InMemory([image]), [None, *np.random.default_rng(0).spawn(20)])
    assert (scored["crops"] == image[None]).all()
    crops = np.concatenate([views["crops"] for views in drawn]).astype(int)
    assert crops.shape == (20, 8, 8, 3) and set(crops[:, 1, 0, 0] - crops[:, 0, 0, 0]) == {1, -1}


def test_a_set_of_crops_is_every_so_many_of_torchs_windows():
    for width, step in ((250, 32), (1024, 48)):
        image = np.random.default_rng(0).integers(256, size=(200, width, 3), dtype=np.uint8)
        (views,) = CropSets(size=16).sample(InMemory([image]), [None])
        windows = torch.from_numpy(image).unfold(0, 16, step).unfold(1, 16, step).flatten(0, 1)
        expected = windows[len(windows) // 15 * torch.arange(15)].permute(0, 2, 3, 1)
        assert (views["crop_sets"] == expected[None].numpy()).all()
