from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gsiqa.splat.camera import Camera
from gsiqa.splat.files import write_ply
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import among_cameras, around_gaussians
from gsiqa.splat.render import render
from gsiqa.splat.views import SplatViews
from tests.splats import cloud


def ball(count, radius, centre=(0, 0, 0)):
    splat = cloud(count, 0, coefficients=1)
    means = splat.means / np.linalg.norm(splat.means, axis=1, keepdims=True) * radius + centre
    return replace(splat, means=means, scales=np.full((count, 3), radius / 40))


@pytest.mark.parametrize("radius", [0.01, 300])
def test_an_object_is_framed_whole_at_any_scale_despite_floaters(radius):
    thing = ball(2000, radius, (5 * radius, 0, -radius))
    orbit = around_gaussians(Gaussians.join([thing, ball(40, 90 * radius)]), 60, 90)
    for camera in orbit.cameras(3):
        columns = np.flatnonzero(render(thing, camera).max(axis=(0, 2)) > 0.1)
        assert 0 < columns[0] < 9 and 50 < columns[-1] < 59


def test_a_scene_with_surroundings_is_seen_from_within():
    scene = Gaussians.join([ball(300, 1), ball(400, 4), ball(300, 60)])
    assert around_gaussians(scene, 60, 40).distance == pytest.approx(4, rel=0.1)


def test_the_orbit_among_cameras_is_their_own_circle():
    tilt, target = Rotation.from_rotvec((0.4, -0.9, 0.2)), np.array([1.0, 2, 3])
    up = tilt.apply((0, 0, 1))
    # Half a circle, 30 degrees above the target.
    ring = [(3**0.5 * np.cos(a), 3**0.5 * np.sin(a), 1) for a in np.linspace(0, 3, 9)]
    given = [Camera.looking_at(target + tilt.apply(p), target, 64, 48, 50, up) for p in ring]
    cameras = among_cameras(given).cameras(12)
    local = tilt.inv().apply([camera.position - target for camera in cameras])
    assert local[:, 2] == pytest.approx(np.ones(12))
    steps = np.linalg.norm(local - np.roll(local, 1, axis=0), axis=1)
    assert steps == pytest.approx(np.full(12, 2 * 3**0.5 * np.sin(np.pi / 12)))
    assert cameras[5].fx == pytest.approx(given[0].fx) and cameras[5].rotation[:, 1] @ up < 0


def test_cameras_that_share_no_target_give_no_orbit():
    row = [Camera.looking_at((x, 0, 0), (x, 5, 0), 8, 8, 50) for x in range(5)]
    with pytest.raises(ValueError, match="same way"):
        among_cameras(row)


def test_a_splat_gets_its_references_cameras(tmp_path):
    full = ball(500, 1)
    write_ply(tmp_path / "full.ply", full)
    write_ply(tmp_path / "half.ply", full.take(full.means[:, 0] > 0))
    reference = SplatViews(tmp_path / "full.ply", background="white")
    half = SplatViews(tmp_path / "half.ply", tmp_path / "full.ply", "white")
    assert np.array_equal(half.cameras[3].position, reference.cameras[3].position)
    (frame,) = half.frames([7])
    assert len(half) == 8 and frame.shape == (576, 768, 3)
    assert frame[0, 0].tolist() == [255] * 3 and frame.min() < 128
