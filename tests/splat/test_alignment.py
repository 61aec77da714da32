from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gsiqa.errors import GsiqaError
from gsiqa.splat import coded
from gsiqa.splat.alignment import TURNS, find_turn
from gsiqa.splat.camera import Camera
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat, write_ply
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.render import render
from gsiqa.splat.transform import transformed
from gsiqa.splat.views import SplatViews
from tests.splats import cloud


def painted(means, seed):
    """Round Gaussians under a smooth pattern."""
    colours = np.sin(means @ np.random.default_rng(seed).normal(0, 3, (3, 3)) + seed)
    count = len(means)
    rotations = np.tile([1, 0, 0, 0], (count, 1))
    return Gaussians(means, np.full((count, 3), 0.03), rotations, np.ones(count), colours[:, None])


def globe(count, seed, pattern):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return painted(points / np.linalg.norm(points, axis=1, keepdims=True), pattern)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_turned_model_looks_the_same_to_a_camera_turned_with_it(mirror):
    matrix = Rotation.from_rotvec((0.4, -2, 1)).as_matrix() * (1, mirror, 1)
    model, camera = cloud(60, 0, 25), Camera.looking_at((3, 1, 2), (0, 0, 0), 48, 36, 45)
    moved = replace(
        camera, position=2 * matrix @ camera.position + 5, rotation=matrix @ camera.rotation
    )
    difference = render(transformed(model, 2 * matrix, 5), moved) - render(model, camera)
    assert abs(difference).max() < 1e-3


@pytest.mark.parametrize("number", [0, 3, 13, 29, 46])
def test_the_turn_is_found_in_a_heavily_compressed_copy(tmp_path, number):
    original, turn = cloud(600, number, 4), TURNS[number]
    coded.write(tmp_path / "a.gsvq", Codec(original).encode(Setting(0.95, 1, 1)))
    copy = transformed(read_splat(tmp_path / "a.gsvq"), turn.T)
    assert np.array_equal(find_turn(copy, original), turn)
    assert np.array_equal(find_turn(original, copy), turn.T)


def test_symmetric_models_are_turned_by_their_colours_or_not_at_all():
    cube = painted(np.array(list(product(np.linspace(-1, 1, 6), repeat=3))), 1)
    assert np.array_equal(find_turn(transformed(cube, TURNS[21].T), cube), TURNS[21])
    grey = replace(cube, harmonics=0 * cube.harmonics)
    assert np.array_equal(find_turn(transformed(grey, TURNS[21]), grey), np.eye(3))
    retrained = transformed(globe(700, 1, pattern=1), TURNS[34].T)
    assert np.array_equal(find_turn(retrained, globe(2000, 0, pattern=1)), TURNS[34])


def test_noise_and_floaters_leave_it_the_same_model():
    original, rng = globe(3000, 0, pattern=1), np.random.default_rng(1)
    shaken = replace(original, means=original.means + rng.normal(0, 0.2, (3000, 3)))
    for copy in (shaken, Gaussians.join([original, cloud(900, 0)]), original.take(slice(1))):
        assert np.array_equal(find_turn(copy, original), np.eye(3))


def test_unrelated_models_have_no_turn():
    assert find_turn(cloud(400, 0), cloud(400, 1)) is None
    assert find_turn(globe(900, 0, pattern=1), globe(2000, 1, pattern=2)) is None
    assert find_turn(transformed(cloud(400, 0), 10 * np.eye(3)), cloud(400, 0)) is None


def test_a_splat_is_scored_in_its_references_axes(tmp_path, capsys):
    original = cloud(100, 0)
    others = {"full": original, "web": transformed(original, np.diag([1, -1, -1]))}
    for name, splat in (others | {"other": cloud(100, 1)}).items():
        write_ply(tmp_path / f"{name}.ply", splat)
    full, web = (SplatViews(tmp_path / f"{name}.ply", tmp_path / "full.ply") for name in others)
    assert abs(next(web.frames([2])).astype(int) - next(full.frames([2]))).max() <= 1
    assert "turned: (x, y, z) → (x, −y, −z)" in capsys.readouterr().out
    with pytest.raises(GsiqaError, match=r"other\.ply and .*full\.ply are not the same model"):
        SplatViews(tmp_path / "other.ply", tmp_path / "full.ply")
