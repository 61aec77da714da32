"""The study's commands on folders as 3DGS, nerfstudio, gsplat and HAC write them."""

import json
import shutil
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from gsiqa.cli.main import main
from gsiqa.splat.camera_json import write_cameras
from gsiqa.splat.cfg_args import CfgArgs, training_size
from gsiqa.splat.files import read_splat, write_ply, write_splat
from gsiqa.splat.render import render, to_bytes
from gsiqa.splat.transform import transformed
from gsiqa.study.viewpoints.selection import select_viewpoints
from tests.splats import cloud, rig

CAMERAS = rig(20, 0)
SPLAT = "point_cloud/iteration_30000/point_cloud.ply"
CONFIG = """!!python/object:nerfstudio.engine.trainer.TrainerConfig
data: &id003 !!python/object/apply:pathlib.PosixPath
- data
- poster
pipeline: !!python/object:nerfstudio.pipelines.base_pipeline.VanillaPipelineConfig
  datamanager: !!python/object:nerfstudio.data.datamanagers.FullImageDatamanagerConfig
    data: *id003
    dataparser: !!python/object:nerfstudio.data.dataparsers.NerfstudioDataParserConfig
      _target: !!python/name:nerfstudio.data.dataparsers.nerfstudio_dataparser.Nerfstudio ''
      data: !!python/object/apply:pathlib.PosixPath []
      eval_interval: 5
      eval_mode: fraction
      train_split_fraction: 0.9
  model: !!python/object:nerfstudio.models.splatfacto.SplatfactoModelConfig
    background_color: random
    rasterize_mode: antialiased
"""
NERFSTUDIO = Path("outputs/poster/splatfacto/2026-01-01_120000")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_ply(Path("a.ply"), cloud(100, 0, 1))


def gsiqa(line):
    main(line.split())


def pixels(path):
    return np.asarray(Image.open(path))


def make_run(folder, tests=("IMG_000", "IMG_008", "IMG_016"), **options):
    write_ply(Path(folder, SPLAT), read_splat(Path("a.ply")))
    write_cameras(Path(folder, "cameras.json"), {name: CAMERAS[name] for name in tests} | CAMERAS)
    usual = {"eval": True, "resolution": -1, "white_background": False}
    Path(folder, "cfg_args").write_text(str(Namespace(**usual | options)))


def held_out(path):
    return sorted(select_viewpoints(Path(path), train=0).held_out)


def test_a_white_run_is_drawn_on_white_unless_the_user_chooses():
    make_run("lego", white_background=True, resolution=2)
    gsiqa("render lego")
    gsiqa("render lego --background black --out black")
    gsiqa("compress lego --references-only")
    for folder, corner in (("lego_renders", 255), ("black", 0), ("study/lego/reference", 255)):
        picture = pixels(f"{folder}/IMG_008.png")
        assert picture.shape == (18, 24, 3) and picture[0, 0].tolist() == [corner] * 3


def test_the_split_is_the_runs_own():
    make_run("all", tests=(), eval=False)
    make_run("listed", tests=("IMG_003", "IMG_004"))
    assert (held_out("all"), held_out("listed")) == ([], ["IMG_003", "IMG_004"])


@pytest.mark.parametrize(("evaluated", "first"), [(True, "test/r_0"), (False, "train/r_0")])
def test_blenders_views_are_named_by_the_order_that_eval_gives(evaluated, first):
    make_run("lego", eval=evaluated)
    entries = json.loads(Path("lego/cameras.json").read_text())
    named = [entry | {"img_name": f"r_{place % 12}"} for place, entry in enumerate(entries)]
    Path("lego/cameras.json").write_text(json.dumps(named))
    found = select_viewpoints(Path("lego"), train=0)
    assert next(iter(found.among.cameras)) == first and len(found.held_out) == 12 * evaluated


def test_sizes_are_those_of_3dgs():
    assert training_size(5187, 3361, None) == (1600, 1036)
    assert training_size(4946, 3286, CfgArgs(path="", resolution=4)) == (1236, 822)
    assert training_size(4946, 3286, CfgArgs(path="", images="images_4")) == (1237, 822)


@pytest.fixture
def nerfstudio():
    """CAMERAS are in the splat's world. The data's is found by going backwards."""
    turn, shift, scale = Rotation.from_rotvec((0.3, 1, -0.5)).as_matrix(), np.array([1, 2, 3]), 0.2
    applied = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    frames = []
    for name, camera in reversed(CAMERAS.items()):
        pose = np.c_[camera.rotation * (1, -1, -1), camera.position / scale - shift]
        matrix = (applied @ turn.T @ pose).tolist()
        frames.append({"file_path": f"images/{name}.jpg", "transform_matrix": matrix})
    data = {"w": 48, "h": 36, "fl_x": camera.fx, "frames": frames}
    data["applied_transform"] = np.c_[applied, np.zeros(3)].tolist()
    for folder in (NERFSTUDIO, Path("data/poster"), Path("exports/splat")):
        folder.mkdir(parents=True)
    Path("data/poster/transforms.json").write_text(json.dumps(data))
    saved = {"transform": np.c_[turn, shift].tolist(), "scale": scale}
    (NERFSTUDIO / "dataparser_transforms.json").write_text(json.dumps(saved))
    (NERFSTUDIO / "config.yml").write_text(CONFIG)
    comment = b"comment Generated by Nerstudio 1.1.5\nelement"
    exported = Path("a.ply").read_bytes().replace(b"element", comment, 1)
    Path("exports/splat/splat.ply").write_bytes(exported)


@pytest.mark.parametrize("cameras", [NERFSTUDIO, NERFSTUDIO / "config.yml", "data/poster"])
def test_nerfstudios_cameras_are_moved_as_in_training(nerfstudio, cameras):
    gsiqa(f"render exports/splat/splat.ply --cameras {cameras}")
    expected = render(replace(read_splat(Path("a.ply")), antialiasing=0.3), CAMERAS["IMG_007"])
    assert np.abs(pixels("splat_renders/IMG_007.png") - to_bytes(expected).astype(int)).max() <= 1


def test_nerfstudios_splat_needs_its_transform(nerfstudio):
    shutil.move(NERFSTUDIO, "lost")
    with pytest.raises(SystemExit, match="moves and rescales the world"):
        gsiqa("render exports/splat/splat.ply --cameras data/poster")
    shutil.copy("lost/dataparser_transforms.json", "exports/splat")
    gsiqa("render exports/splat/splat.ply --cameras data/poster")
    expected = to_bytes(render(read_splat(Path("a.ply")), CAMERAS["IMG_007"])).astype(int)
    assert np.abs(pixels("splat_renders/IMG_007.png") - expected).max() <= 1


def test_nerfstudios_split(nerfstudio):
    # Eighteen of twenty, at floor(19 i / 17), leave out 9 and 18.
    assert held_out(NERFSTUDIO) == held_out("data/poster") == ["IMG_009", "IMG_018"]
    (NERFSTUDIO / "config.yml").write_text(CONFIG.replace("mode: fraction", "mode: interval"))
    assert held_out(NERFSTUDIO) == ["IMG_000", "IMG_005", "IMG_010", "IMG_015"]


def test_gsplats_unrecorded_move_is_refused(nerfstudio):
    write_ply(Path("results/ply/point_cloud_29999.ply"), cloud(9, 0))
    Path("results/cfg.yml").write_text("antialiased: false\nnormalize_world_space: true\n")
    with pytest.raises(SystemExit, match="gsplat moved and rescaled"):
        gsiqa("render results/ply/point_cloud_29999.ply --cameras data/poster")


def test_hacs_folders_join_with_the_test_views_that_they_have():
    make_run("garden")
    gsiqa("compress garden --references-only")
    tests = ("IMG_000", "IMG_008", "IMG_016")
    for name, size in (("0.2", 1234), ("0.004", 9999)):
        make_run(run := Path("hac/garden", name), white_background=name == "0.004")
        (run / "bitstreams").mkdir()
        (run / "bitstreams/hash.b").write_bytes(bytes(size))
        for kind in ("renders", "gt", "errors"):
            (folder := run / "test/ours_30000" / kind).mkdir(parents=True)
            for index, view in enumerate(tests):
                picture = pixels(f"study/garden/reference/{view}.png") * (kind == "renders")
                Image.fromarray(picture).save(folder / f"{index:05}.png")
    line = "join study hac/garden --scene garden --method HAC --level"
    for encoded in ("", "--encoded hac/garden/bitstreams"):
        shutil.rmtree("study/garden/HAC", ignore_errors=True)
        gsiqa(f"{line} 3 {encoded}")
        rows = pd.read_csv("study/stimuli.csv")
        assert tuple(sorted(rows["viewpoint"])) == tests and set(rows["size_mb"]) == {0.001234}
    for row in rows.itertuples():
        assert np.array_equal(pixels(f"study/{row.path}"), pixels(f"study/{row.reference}"))
    for level, cause in (("3", "already"), ("1", "none is named after"), ("6", "are on white")):
        with pytest.raises(SystemExit, match=cause):
            gsiqa(f"{line} {level}")


def test_a_shorter_render_replaces_a_longer_one_and_nothing_else():
    line = "render a.ply --size 16 --out frames --frames"
    gsiqa(f"{line} 5")
    shutil.copy("frames/00004.png", "frames/best.png")
    gsiqa(f"{line} 2")
    assert sorted(path.stem for path in Path("frames").iterdir()) == ["00000", "00001", "best"]
    for own in ("00001.png", "00007.jpg"):
        Image.new("RGB", (16, 11)).save(f"frames/{own}")
        with pytest.raises(SystemExit, match=own):
            gsiqa(f"{line} 1")
        assert Path("frames", own).exists() and Path("frames/00000.png").exists()


def test_a_scene_made_anew_keeps_nothing_of_the_old_one():
    line = "compress a.ply --size 16 --references-only --frames"
    gsiqa(f"{line} 4")
    gsiqa("join study a.ply --scene a --method other --level 1")
    Path("study/a/scene.json").unlink()
    with pytest.raises(SystemExit, match=r"no scene\.json"):
        gsiqa(f"{line} 2")
    shutil.rmtree("study/a")
    gsiqa(f"{line} 2")
    assert pd.read_csv("study/stimuli.csv").empty
    gsiqa("join study a.ply --scene a --method other --level 1")
    assert len(pd.read_csv("study/stimuli.csv")) == 2


def test_a_joined_splat_is_brought_into_the_scenes_axes(capsys):
    write_splat(Path("web.spz"), transformed(read_splat(Path("a.ply")), np.diag([1, -1, -1])))
    gsiqa("compress a.ply --size 48 --frames 3 --references-only")
    gsiqa("join study web.spz --scene a --method spz --level 1")
    assert "(x, y, z) → (x, −y, −z)" in capsys.readouterr().out
    joined, reference = (pixels(f"study/a/{part}/00001.png") for part in ("spz/1", "reference"))
    assert abs(joined.astype(int) - reference).mean() < 1
