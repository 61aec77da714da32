"""data=splats: every kind of damage, the teacher's labels, and what the folder may hold."""

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from gsiqa import GsiqaError, registry
from gsiqa.datasets.splats.backdrop import wall
from gsiqa.datasets.splats.build import scenes_in
from gsiqa.datasets.splats.damage import DAMAGES
from gsiqa.datasets.splats.shot import shot_of
from gsiqa.scoring.teacher import FUSION
from gsiqa.splat.camera import Camera
from gsiqa.splat.files import write_ply
from gsiqa.splat.render import render, to_bytes
from tests.scoring.pictures import save, scene

CAMERA = Camera.looking_at((0, -3, 0), (0, 0, 0), 48, 40, fov_degrees=50)
SMALL = {"name": "splats", "teacher": "psnr", "views": 2, "copies": 2, "sides": (40, 56)}


def model(seed):
    return wall(scene(seed, 40, 48) / 255, CAMERA, 3, np.random.default_rng(seed))


def test_a_wall_shows_its_picture():
    slopes = np.dstack([*np.mgrid[0:1:40j, 0:1:48j], np.full((40, 48), 0.5)])
    drawn = to_bytes(render(wall(slopes, CAMERA, 3, np.random.default_rng(0)), CAMERA))
    assert abs(drawn / 255 - slopes)[6:-6, 6:-6].mean() < 0.04


@pytest.mark.parametrize("name", DAMAGES)
def test_severe_damage_is_worse_than_mild_and_leaves_the_scene_alone(name):
    shot = shot_of(scene(1, 64, 64), (64, 64), np.random.default_rng(0))
    clean = shot.picture().astype(float)
    mild, severe = (
        np.square(DAMAGES[name](shot, severity, np.random.default_rng(1)).picture() - clean).mean()
        for severity in (0.05, 1)
    )
    assert severe > 0 and (severe > mild or name == "harmonics")  # it has one degree to lose
    assert (shot.picture() == clean).all()


def test_labels_are_the_teachers_and_a_longer_build_keeps_the_rows(tmp_path):
    write_ply(tmp_path / "statue.ply", model(0))
    save(tmp_path / "photo.png", scene(2))
    few, more = (
        registry.datasets.build(SMALL | {"root": str(tmp_path), "views": views}, "image")
        for views in (1, 2)
    )
    assert more.computed_labels and list(more.rows["scene"].value_counts()) == [4, 4]
    assert set(few.rows["path"]) < set(more.rows["path"])
    for row in more.rows[more.rows["mos"] < 100].itertuples():
        pair = (np.asarray(Image.open(path)) for path in (row.reference, row.path))
        assert row.mos == pytest.approx(peak_signal_noise_ratio(*pair), abs=1e-3)


def test_a_models_formats_and_a_runs_iterations_are_one_scene(tmp_path):
    runs = [f"garden/point_cloud/iteration_{n}/point_cloud.ply" for n in (7, 30)]
    others = ["garden/input.ply", "garden/renders.png", ".trash/b.ply", "notes.txt"]
    for name in (*runs, *others, "a.compressed.ply", "a.spz"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [each.name for each in scenes_in(tmp_path)] == ["a", "a", "garden", "garden"]


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({}, "image", "holds no splats"),
        ({}, "video", "makes still pictures"),
        ({"damages": ["floater"]}, "image", "floaters"),
        ({"sides": (512, 256)}, "image", "smallest,largest"),
    ],
)
def test_what_cannot_be_built_is_refused(tmp_path, options, kind, message):
    with pytest.raises(GsiqaError, match=message):
        registry.datasets.build(SMALL | {"root": str(tmp_path)} | options, kind)


def test_the_default_teacher_gives_a_copy_ten():
    assert FUSION.apply({"dists_256": 0, "vmaf": 97.43}) == 10
    assert FUSION.apply({"dists_256": 0.1, "vmaf": 80}) == pytest.approx(7.289, abs=1e-3)
    assert FUSION.apply({"dists_256": -1e-8, "vmaf": 100}) == 10
