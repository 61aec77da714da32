from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import Delaunay

from gsiqa.splat.camera import Camera
from gsiqa.splat.camera_files import read_cameras
from gsiqa.splat.camera_json import write_cameras
from gsiqa.study.viewpoints.choose import choose
from gsiqa.study.viewpoints.criteria import criteria
from gsiqa.study.viewpoints.lists import read_views
from tests.splats import rig


def poses(count, seed):
    values = np.random.default_rng(seed).normal(size=(count, 6))
    values[:, 3:] /= np.linalg.norm(values[:, 3:], axis=1, keepdims=True)
    return values


@pytest.mark.parametrize(("angle", "pick"), [("smallest", min), ("printed", max)])
def test_the_criteria_are_the_papers_equations(angle, pick):
    test, train = poses(30, 0), poses(60, 1)
    d = np.array([sorted(np.linalg.norm(j[:3] - i[:3]) for i in train) for j in test])
    rho = 1 / d[:, :10].mean(axis=1)
    theta = np.array([pick(np.arccos(j[3:] @ i[3:]) for i in train) for j in test])
    expected = [
        (d[:, 0] / d[:, 0].max() + d.mean(axis=1) / d.mean(axis=1).max()) / 2,
        1 - (rho - rho.min()) / np.ptp(rho),
        Delaunay(train[:, :3]).find_simplex(test[:, :3]) < 0,
        (theta - theta.min()) / np.ptp(theta),
    ]
    assert 0 < expected[2].sum() < 30
    found = criteria(test, train, angle).to_numpy().T
    assert found == pytest.approx(np.array([*expected, 0.25 * sum(expected)]), abs=1e-6)


def test_a_flat_rig_has_a_flat_hull_and_equal_values_give_zero():
    def facing_up(*places):
        return np.array([(*place, 0, 0, 1) for place in places], float)

    square = facing_up((0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0))
    table = criteria(facing_up((0.5, 0.2, 0), (1.5, 0.2, 0), (0.5, 0.2, 0.1)), square)
    assert table["outside"].tolist() == [0, 1, 1] and table["direction"].tolist() == [0, 0, 0]
    assert criteria(square[:1], square[:1]).to_numpy().tolist() == [[0] * 5]


def test_each_cluster_gives_its_middle_camera():
    cameras = {
        f"{name}_{step}": replace(camera, position=camera.position + np.array([0, 0, 0.02 * step]))
        for name, camera in rig(10).items()
        for step in range(5)
    }
    table = choose(cameras, held_out=())
    assert table["name"].tolist() == [f"IMG_{i:03}_2" for i in range(10)]
    assert set(table["represents"]) == {5}


def test_position_outweighs_direction_in_any_unit():
    """Two places, each looking both ways: beta = 0.3 must split them by place."""
    cameras = {
        f"{x}{y}": Camera.looking_at((x / 1000, 0, 0), (x / 1000, y - 0.5, 0), 8, 8, 50)
        for x in (0, 1)
        for y in (0, 1)
    }
    assert choose(cameras, (), train=2)["name"].tolist() == ["00", "10"]


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_few_cameras_in_one_place_are_all_that_can_be_chosen(count):
    cameras = dict.fromkeys(rig(count), rig(1)["IMG_000"])
    table = choose(cameras, ["IMG_001"])
    assert table["name"].is_unique and len(table) == min(count, 11)
    assert table["score"].dropna().tolist() == [0] * (count > 1)


def test_a_list_of_views_may_spell_their_kinds_as_a_label_table_does(tmp_path):
    write_cameras(tmp_path / "cameras.json", rig(4))
    (tmp_path / "views.csv").write_text("name,view\nIMG_000,Training\nIMG_001,test.\nIMG_002,\n")
    views = read_views(tmp_path / "views.csv", read_cameras(tmp_path / "cameras.json"))
    assert views["view"].tolist() == ["train", "novel", ""]
