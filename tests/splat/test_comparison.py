from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gsiqa.errors import GsiqaError
from gsiqa.splat.camera_json import write_cameras
from gsiqa.splat.causes import likely_causes
from gsiqa.splat.comparison import ReferenceViews, ViewOptions
from gsiqa.splat.files import write_ply
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import constant_term
from gsiqa.splat.transform import transformed
from gsiqa.splat.view_choice import ViewChooser
from tests.splats import box, cloud, rig, room, surface

FIGURE = surface(box(1200, (0.4, 2, 0.3)), 0.04)
SMALL = ViewOptions(size=(64, 64), frames=8)


@pytest.fixture(scope="module")
def views():
    return ReferenceViews(FIGURE, SMALL)


def errors(views, model):
    """Each view's mean squared error over the reference's pixels."""
    pairs = views.pairs(model)
    return np.array(
        [np.mean((p.picture - p.reference.astype(int)) ** 2) / p.coverage for p in pairs]
    )


def blob(place, grey):
    colour = constant_term(np.full((1, 1, 3), grey))
    return Gaussians([place], [[0.1] * 3], [[1, 0, 0, 0]], [0.9], colour)


def test_a_copy_gives_the_very_same_pictures(views):
    assert not errors(views, replace(FIGURE)).any()
    assert views.described == "8 views from all round and close by"


@pytest.mark.parametrize(("scale", "shift"), [(1e-3, 0), (500, 9000)])
def test_an_object_fills_its_views_however_it_lies_and_despite_outliers(scale, shift):
    strays = surface(np.random.default_rng(0).uniform(-60, 60, (150, 3)), 0.01)
    turn = Rotation.random(rng=1).as_matrix()
    model = transformed(Gaussians.join([FIGURE, strays]), scale * turn, shift)
    cameras = ViewChooser(model).views(64, 16)
    around = [camera for name, camera in cameras.items() if name.startswith("around")]
    distances = [np.linalg.norm(camera.position - shift) / scale for camera in around]
    assert len(cameras) == 16 and 2.9 < min(distances) <= max(distances) < 4
    sides = Rotation.random(200, rng=0).apply([1, 0, 0])
    assert (sides @ np.array([c.direction for c in around]).T).max(axis=1).min() > 0.5


def test_a_wider_frame_gives_the_same_pictures(views, tmp_path):
    wide = ReferenceViews(FIGURE, replace(SMALL, size=(128, 64)))
    half = FIGURE.take(slice(None, None, 2))
    assert np.array_equal(errors(views, half), errors(wide, half))
    write_ply(tmp_path / "a.ply", FIGURE)
    found = []
    for width in (48, 96):
        write_cameras(tmp_path / "c.json", {n: replace(c, width=width) for n, c in rig(3).items()})
        given = ReferenceViews(tmp_path / "a.ply", ViewOptions(cameras=tmp_path / "c.json"))
        found.append(errors(given, half))
    assert found[0] == pytest.approx(found[1], rel=0.02)


@pytest.mark.parametrize(("background", "grey"), [("black", 0), ("black", 1), ("white", 1)])
@pytest.mark.parametrize("distance", [0.9, 4])
def test_a_floater_costs_in_any_colour(background, grey, distance):
    views = ReferenceViews(FIGURE, replace(SMALL, background=background))
    assert errors(views, Gaussians.join([FIGURE, blob([distance, 0, 0], grey)])).max() > 10


def test_a_black_part_is_missed_on_black():
    views = ReferenceViews(Gaussians.join([FIGURE, blob([0.6, 0, 0], 0)]), SMALL)
    assert errors(views, FIGURE).max() > 10


def test_a_tenth_cut_away_has_a_worst_view_well_below_the_mean(views):
    cut = FIGURE.take(FIGURE.means[:, 1] > np.quantile(FIGURE.means[:, 1], 0.1))
    decibels = -10 * np.log10(errors(views, cut) + 1e-3)
    assert decibels.min() < decibels.mean() - 3


def captured_room():
    """Training leaves large, shapeless Gaussians behind the walls."""
    return Gaussians.join([*room(4000), surface(box(600, (6.2, 3.4, 5.4)), 0.3)])


def test_a_room_is_seen_from_within_and_so_is_a_garden():
    _, furniture = room(2000)
    cameras = ViewChooser(captured_room()).views(32, 16).values()
    assert (abs(np.array([camera.position for camera in cameras])) < [2.5, 1.25, 2]).all()
    sky = surface(Rotation.random(500, rng=0).apply([60, 0, 0]), 5)
    lawn = surface(np.random.default_rng(0).normal(size=(1500, 3)) * [2, 0, 2] + [0, 1.25, 0], 0.2)
    cameras = ViewChooser(Gaussians.join([sky, lawn, furniture])).views(32, 8).values()
    assert max(np.linalg.norm(camera.position) for camera in cameras) < 10


def test_a_scanners_room_has_z_up_and_its_views_are_level():
    scanned = transformed(captured_room(), np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]))
    for camera in ViewChooser(scanned).views(32, 8).values():
        assert camera.rotation[2, 0] == pytest.approx(0, abs=1e-9) and camera.rotation[2, 1] < 0


def test_a_hollow_object_is_never_seen_from_within_alone():
    """As a mesh becomes splats: thin shells that run into one another."""
    ball = Rotation.random(6000, rng=0).apply([1, 0, 0])
    pot = surface(np.vstack([ball, ball[:500] * [0.6, 0.15, 0.15] + [1.1, 0, 0]]), 0.03)
    animal = surface(np.vstack([ball * [1, 0.3, 0.3], ball[:1500] * 0.3 + [0.9, -0.3, 0]]), 0.02)
    assert [ViewChooser(each).share_within for each in (pot, animal)] == [0.5, 0]
    assert ViewChooser(Gaussians.join(room(2000))).share_within == 0.5


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_few_gaussians_get_views_too(count):
    views = ReferenceViews(replace(cloud(count, 0), opacities=np.ones(count)), SMALL)
    assert len(views) == 8


def test_a_runs_own_cameras_come_first_and_other_seeds_avoid_them(tmp_path):
    path = tmp_path / "point_cloud/iteration_7/point_cloud.ply"
    write_ply(path, FIGURE)
    write_cameras(tmp_path / "cameras.json", cameras := rig(40))
    views = ReferenceViews(path, ViewOptions(frames=4))
    assert list(views.cameras) == ["IMG_000", "IMG_010", "IMG_020", "IMG_030"]
    places = np.array([camera.position for camera in cameras.values()])
    for camera in views.chosen(50, 1).values():
        assert 0 < np.linalg.norm(places - camera.position, axis=1).min() < 0.5


def test_a_reference_that_shows_nothing_is_refused():
    with pytest.raises(GsiqaError, match="Nothing of the reference shows"):
        len(ReferenceViews(replace(FIGURE, opacities=np.zeros(len(FIGURE))), SMALL))


def test_likely_causes():
    full = cloud(400, 0)
    assert likely_causes(full.take(slice(300)), full) == []
    assert likely_causes(full.with_degree(1).with_degree(3).take(slice(100)), full) == [
        "harmonics dropped from degree 3 to 1",
        "most Gaussians gone (100 of 400 are left)",
    ]
    large = replace(full, means=full.means * 3000)
    wrapped = replace(large, means=(large.means + 2048) % 4096 - 2048)
    assert likely_causes(wrapped, large)[0].startswith("positions wrapped round")
    assert likely_causes(large.take((abs(large.means) < 2048).all(axis=1)), large) == []
