import json
import struct

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gsiqa.cli.main import main
from gsiqa.errors import GsiqaError
from gsiqa.splat.camera_files import read_cameras
from gsiqa.splat.camera_json import write_cameras
from gsiqa.study.viewpoints import lists
from tests.splats import rig

FILES = ("cameras.json", "transforms.json", "binary/sparse/0/images.bin", "text/images.txt")


def write_every_format(folder, cameras):
    """Each by its own documentation, in its own order. nerfstudio's world is turned and scaled."""
    for name in FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    write_cameras(folder / FILES[0], cameras)
    focal = next(iter(cameras.values())).fx
    frames, binary, text = [], struct.pack("<Q", len(cameras)), "# images\n"
    turn = Rotation.from_rotvec((1, 0.2, -0.5)).as_matrix()
    for number, (name, camera) in enumerate(reversed(cameras.items())):
        pose = turn @ np.c_[camera.rotation * (1, -1, -1), 7 * camera.position]
        matrix = [*pose.astype(np.float32).tolist(), [0, 0, 0, 1]]
        frames.append({"file_path": f"./images/{name}.JPG", "transform_matrix": matrix})
        quaternion = Rotation.from_matrix(camera.rotation.T).as_quat(scalar_first=True)
        values = [*quaternion, *(-camera.rotation.T @ camera.position)]
        binary += struct.pack("<I7dI", number, *values, 9) + f"{name}.jpg\0".encode()
        binary += struct.pack("<Q", 1) + bytes(24)
        text += f"{number} {' '.join(map(str, values))} 9 {name}.jpg\n{'1 2 -1' * (number % 2)}\n"
    (folder / FILES[1]).write_text(json.dumps({"w": 48, "h": 36, "fl_x": focal, "frames": frames}))
    (folder / FILES[2]).write_bytes(binary)
    lens = struct.pack("<QIIQQ4d", 1, 9, 1, 48, 36, focal, focal, 24, 18)
    (folder / FILES[2]).with_name("cameras.bin").write_bytes(lens)
    (folder / FILES[3]).write_text(text)
    (folder / "text/cameras.txt").write_text(f"# lenses\n9 SIMPLE_RADIAL 48 36 {focal} 24 18 0.1\n")


@pytest.mark.parametrize("seed", [0, None], ids=["hand-held", "symmetric and coplanar"])
def test_every_format_gives_the_same_choice(tmp_path, seed):
    write_every_format(tmp_path, rig(96, seed))
    tables = []
    for path in (FILES[0], FILES[1], "binary", "text"):
        main(["viewpoints", str(tmp_path / path), "--out", str(tmp_path / "views.csv")])
        tables.append(pd.read_csv(tmp_path / "views.csv"))
        pd.testing.assert_frame_equal(tables[-1], tables[0], atol=1e-4)
    assert list(tables[0])[:3] == ["name", "view", "score"]
    assert tables[0]["view"].tolist() == ["train"] * 10 + ["novel"] * 10


def test_colmap_poses_are_turned_round_and_distortion_is_mentioned(tmp_path):
    write_every_format(tmp_path, cameras := rig(5, 0))
    for name in FILES[2:]:
        found = read_cameras(tmp_path / name)
        for field, value in vars(found.cameras["IMG_003"]).items():
            assert value == pytest.approx(getattr(cameras["IMG_003"], field))
        assert any("distortion" in note for note in found.notes) == name.endswith(".txt")


def test_blenders_two_files_give_the_held_out_views(tmp_path):
    for split in ("train", "test"):
        frame = {"file_path": f"./{split}/r_0", "transform_matrix": np.eye(4).tolist()}
        content = {"camera_angle_x": np.pi / 2, "frames": [frame]}
        (tmp_path / f"transforms_{split}.json").write_text(json.dumps(content))
    found = read_cameras(tmp_path)
    camera = found.cameras["train/r_0"]
    assert camera.direction.tolist() == [0, 0, -1] and camera.fx == pytest.approx(400)
    assert lists.held_out(found)[0] == {"test/r_0"} and "800×800" in found.notes[0]


@pytest.mark.parametrize(
    "text",
    ["00002.jpg\r\nimages\\00010.PNG\r\n", "\ufeffMy views\n\nName;note\n2;a\n 10 ;b\n"],
)
def test_lists_name_views_as_people_write_them(tmp_path, text):
    write_cameras(tmp_path / "c.json", {f"{i:05}": c for i, c in enumerate(rig(12).values())})
    (tmp_path / "list.txt").write_text(text, "utf-8")
    cameras = read_cameras(tmp_path / "c.json")
    assert lists.held_out(cameras, tmp_path / "list.txt")[0] == {"00002", "00010"}
    assert lists.held_out(cameras)[0] == {"00000", "00008"}
    (tmp_path / "list.txt").write_text("00002\n00077\n")
    with pytest.raises(GsiqaError, match="row 2: '00077' fits none"):
        lists.held_out(cameras, tmp_path / "list.txt")


def test_a_run_that_held_nothing_out_is_noticed(tmp_path):
    write_cameras(tmp_path / "cameras.json", rig(20))
    assert "--every 0" in lists.held_out(read_cameras(tmp_path))[1][-1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fx": "wide"}, "entry 2, fx: Input should be a valid number"),
        ({"fx": -1}, "focal lengths of IMG_001"),
        ({"position": [0, float("nan"), 0]}, "position of IMG_001"),
        ({"rotation": np.diag([1, 1, -1]).tolist()}, "rotation of IMG_001"),
    ],
)
def test_faults_name_the_camera(tmp_path, change, cause):
    write_cameras(path := tmp_path / "cameras.json", rig(2))
    first, second = json.loads(path.read_text())
    path.write_text(json.dumps([first, second | change]))
    with pytest.raises(GsiqaError, match=cause):
        read_cameras(path)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    write_every_format(folder := tmp_path_factory.mktemp("cameras"), rig(2, 0))
    return {path: path.read_bytes() for path in folder.rglob("*.*")}


@given(st.floats(0, 1), st.sampled_from([0, 1, 999]), st.binary(max_size=2))
def test_damage_gives_a_message_or_sound_cameras(originals, place, removed, added):
    for path, content in originals.items():
        at = int(place * len(content))
        path.write_bytes(content[:at] + added + content[at + removed :])
        try:
            cameras = read_cameras(path).cameras.values()
        except GsiqaError as error:
            assert str(path.parent) in str(error)
        else:
            assert all(np.isfinite(c.position).all() and c.fx > 0 for c in cameras)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("number", "model", "values", "focals"),
    [
        (12, "SIMPLE_DIVISION", (50, 24, 18, 0.1), (50, 50)),
        (13, "DIVISION", (50, 60, 24, 18, 0.1), (50, 60)),
        (14, "SIMPLE_FISHEYE", (50, 24, 18), (50, 50)),
        (15, "FISHEYE", (50, 60, 24, 18), (50, 60)),
        (16, "EUCM", (50, 60, 24, 18, 0.6, 1), (50, 60)),
        (17, "EQUIRECTANGULAR", (48, 36), (18, 18)),
    ],
)
def test_colmaps_newer_models(tmp_path, number, model, values, focals):
    write_every_format(tmp_path, rig(2))
    lens = struct.pack(f"<QIIQQ{len(values)}d", 1, 9, number, 48, 36, *values)
    (tmp_path / FILES[2]).with_name("cameras.bin").write_bytes(lens)
    (tmp_path / "text/cameras.txt").write_text(f"9 {model} 48 36 {' '.join(map(str, values))}")
    for name in FILES[2:]:
        found = read_cameras(tmp_path / name)
        assert (found.cameras["IMG_001"].fx, found.cameras["IMG_001"].fy) == focals and found.notes
