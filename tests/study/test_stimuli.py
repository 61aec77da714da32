"""gsiqa render, compress, join and levels."""

from collections import Counter
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gsiqa.cli.main import main
from gsiqa.datasets.codec_levels import OWN_CODEC, TABLES, levels
from gsiqa.media.opener import Opener
from gsiqa.splat.camera_json import write_cameras
from gsiqa.splat.files import read_splat, write_ply
from gsiqa.splat.render import render, to_bytes
from tests.splats import cloud, rig

CAMERAS = rig(10, 0)
HELD_OUT = ["IMG_000", "IMG_008"]


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_ply(Path("garden/point_cloud/iteration_7000/point_cloud.ply"), cloud(9, 1))
    write_ply(Path("garden/point_cloud/iteration_30000/point_cloud.ply"), cloud(200, 0, 4))
    write_ply(Path("a.ply"), cloud(200, 0, 4))
    write_cameras(Path("garden/cameras.json"), {n: CAMERAS[n] for n in HELD_OUT} | CAMERAS)
    Path("views.txt").write_text("IMG_003\nIMG_008\n")


def gsiqa(line, *more):
    main([*line.split(), *more])


def drawn(splat, name):
    return to_bytes(render(read_splat(Path(splat)), CAMERAS[name]))


def pixels(path):
    return np.asarray(Image.open(path))


def rows():
    return pd.read_csv("study/stimuli.csv", dtype={"level": str})


def test_a_run_is_drawn_through_its_own_cameras():
    gsiqa("render garden --views views.txt")
    assert sorted(path.stem for path in Path("garden_renders").iterdir()) == ["IMG_003", "IMG_008"]
    assert np.array_equal(pixels("garden_renders/IMG_008.png"), drawn("a.ply", "IMG_008"))


def test_the_orbit_is_vbenchs_video_and_keeps_an_odd_size():
    write_ply(Path("few.ply"), cloud(5, 0))
    gsiqa("render few.ply --size 65x19")
    with av.open("few_orbit.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.name, stream.frames, stream.average_rate) == ("hevc", 600, 30)
        assert (stream.codec_context.width, stream.codec_context.height) == (65, 19)
    assert b" crf=10.0 " in Path("few_orbit.mp4").read_bytes()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("render garden --frames 5", "shape an orbit"),
        ("render a.ply --out a.png", "must be an .mp4 file"),
        ("render a.ply --size 48x48", "at least 64×16"),
        ("render a.ply --background blurple", "not a colour"),
        ("render a.ply --cameras away.json", "same world coordinates"),
        ("compress a.ply a.ply", "names repeat"),
        ("compress a.ply --prune 0.1 0.2 0.3 0.4", "from the worst level to the best"),
        ("join study a.ply --scene a --method HAC --level 1", "has no scene 'a'"),
    ],
)
def test_refusals(line, cause):
    away = CAMERAS["IMG_000"].looking_at((9, 0, 0), (20, 0, 0), 8, 8, 50)
    write_cameras(Path("away.json"), {"away": away})
    with pytest.raises(SystemExit, match=cause):
        gsiqa(line)


def test_the_grid_lists_true_sizes_and_renders_of_the_decoded_files():
    gsiqa("compress garden --views views.txt")
    table = rows()
    assert Counter(table["subset"]) == {"mix": 18, "geometry": 6, "color": 6, "default": 2}
    assert set(zip(table["viewpoint"], table["view"], strict=True)) == {
        ("IMG_003", "train"),
        ("IMG_008", "novel"),
    }
    for row in table.itertuples():
        file = Path("study/garden", OWN_CODEC, f"{row.level}.gsvq")
        assert round(row.size_mb * 1e6) == file.stat().st_size
        assert np.array_equal(pixels(f"study/{row.path}"), drawn(file, row.viewpoint))
    assert np.array_equal(pixels(f"study/{row.reference}"), drawn("a.ply", row.viewpoint))

    # A second run makes only what is missing, and never changes what may have been rated.
    kept, lost = (Path("study", table["path"][index]) for index in (0, 31))
    written = kept.stat().st_mtime_ns
    lost.unlink()
    gsiqa("compress garden --views views.txt")
    assert lost.exists() and kept.stat().st_mtime_ns == written and rows().equals(table)
    for option, cause in (("--size 40", "other options"), ("--prune .9 .8 .7 .6", "made with")):
        with pytest.raises(SystemExit, match=cause):
            gsiqa(f"compress garden --views views.txt {option}")


def test_videos_move_one_parameter_at_a_time_and_names_stay_text():
    gsiqa("compress a.ply --video --frames 2 --size 64x24 --scene", "=../<b>")
    table = rows()
    assert Counter(table["parameter"].dropna()) == {"prune": 4, "g-size": 4, "c-size": 4}
    assert set(table["scene"]) == {"'=../<b>"} and len(table) == 13
    assert Path("study", table["path"][0]).resolve().is_relative_to(Path("study").resolve())

    gsiqa("render a.ply --frames 2 --size 64x24 --out frames")
    line = "join study frames --method lightgs --level prune_CL2 --encoded a.ply --scene"
    gsiqa(line, "=../<b>")
    added = rows().iloc[-1]
    assert (added["method"], added["setting"]) == (
        "LightGaussian",
        "prune=0.95 c-ratio=1 c-size=8192",
    )
    assert len(Opener().open(Path("study", added["path"]))) == 2


def test_a_video_can_follow_the_users_own_trajectory():
    write_cameras(Path("path.json"), {name: CAMERAS[name] for name in ("IMG_007", "IMG_002")})
    gsiqa("compress a.ply --cameras path.json --trajectory --size 96 --references-only")
    frames = Opener().open(Path("study/a/reference.mp4")).frames([0, 1])
    for frame, name in zip(frames, ("IMG_007", "IMG_002"), strict=True):
        expected = to_bytes(render(read_splat(Path("a.ply")), CAMERAS[name].resized(96)))
        assert np.abs(frame.astype(int) - expected).mean() < 3


def test_numbered_renders_of_another_codec_find_their_views():
    training = [name for name in CAMERAS if name not in HELD_OUT]
    for split, names in (("test", HELD_OUT), ("train", training)):
        (folder := Path("hac", split, "ours_30000", "renders")).mkdir(parents=True)
        for index, name in enumerate(names):
            Image.fromarray(drawn("a.ply", name)).save(folder / f"{index:05}.png")
    Path("hac/bits").write_bytes(bytes(1234))
    gsiqa("compress garden --views views.txt --references-only")
    options = "--scene garden --method hac --encoded hac/bits --level"
    gsiqa(f"join study hac {options} DL03")
    for row in rows().itertuples():
        assert (row.setting, row.subset, row.size_mb) == ("lmbda=0.2", "geometry", 0.001234)
        assert np.array_equal(pixels(f"study/{row.path}"), drawn("a.ply", row.viewpoint))
    assert len(rows()) == 2

    (folder / "00007.png").unlink()
    for line, cause in (
        (f"hac {options} 1", "holds 7 renders, and the scene has 8 train cameras"),
        (f"{folder} {options} 1", "numbered, not named"),
        (f"hac {options} 3", "in the study already"),
        (f"hac {options} 7", "Unknown level of HAC"),
    ):
        with pytest.raises(SystemExit, match=cause):
            gsiqa(f"join study {line}")


def test_photographs_can_be_the_references():
    Path("photos").mkdir()
    for name in CAMERAS:
        Image.new("RGB", (96, 72), (int(name[-1]), 0, 0)).save(f"photos/{name}.PNG")
    gsiqa("compress garden --photos photos --references-only")
    assert (pixels("study/garden/reference/IMG_008.png") == np.full((36, 48, 3), (8, 0, 0))).all()


def test_the_level_tables_have_the_papers_counts():
    def subsets(design):
        theirs = (axes for method, axes in TABLES[design].items() if method != OWN_CODEC)
        return [[level.subset for level in levels(design, axes)] for axes in theirs]

    grid = Counter(subset for method in subsets("grid") for subset in method)
    assert grid == {"geometry": 22, "color": 12, "mix": 36, "default": 6}
    assert list(map(len, subsets("single"))) == [13, 13, 9, 9, 8, 8]
    gsiqa("levels --out levels.csv")
    assert "HAC,6,default,lmbda=0.004" in Path("levels.csv").read_text()
