from dataclasses import replace

import numpy as np
import pytest

from gsiqa.splat.camera import Camera
from gsiqa.splat.coverage import mismatch
from gsiqa.splat.gaussians import Gaussians
from tests.splats import cloud, rig

RING = list(rig(12, 0).values())


def placed(means, size):
    return replace(cloud(len(means), 0, 1), means=means, scales=np.full((len(means), 3), size))


def test_one_view_of_a_room_or_a_town_is_enough():
    rng = np.random.default_rng(0)
    walls = rng.normal(size=(5000, 3))
    room = placed(4 * walls / abs(walls).max(axis=1, keepdims=True), 0.1)
    assert mismatch(room, [Camera.looking_at((3, 0, 0), (4, 0, 0), 64, 48, 60)]) is None
    town = placed(rng.uniform(-100, 100, (60_000, 3)) * (1, 1, 0), 0.5)
    assert mismatch(town, [Camera.looking_at((0, 0, 12), (3, 0, 0), 64, 48, 60)]) is None


@pytest.mark.parametrize("zoom", [0.3, 1, 5])
def test_an_object_may_be_small_in_the_frame_or_overflow_it(zoom):
    thing = cloud(500, 0, 1)
    assert mismatch(replace(thing, means=zoom * thing.means), RING) is None


def test_a_few_floaters_or_a_speck_are_not_the_model():
    thing = cloud(2000, 0, 1)
    away = replace(thing, means=thing.means + np.array([0, 0, 50]))
    assert "none of" in mismatch(away, RING)
    assert "only 0.50%" in mismatch(Gaussians.join([away, placed(thing.means[:10] / 9, 2)]), RING)
    far = [replace(camera, position=200 * camera.position) for camera in rig(12).values()]
    assert "spans at most" in mismatch(thing, far)
