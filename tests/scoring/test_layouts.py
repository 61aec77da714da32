"""The forks' folders, what a run's files say of its renders, and what must not go missing."""

import json
import tarfile

import numpy as np
import pandas as pd
import pytest

import gsiqa
from gsiqa.datasets.locate import Locator
from tests.scoring.pictures import save
from tests.scoring.renders import BASE, pair, psnr, score, write_pairs

ITERATION = "test/ours_30000"


def run(folder, number, place=ITERATION, renders="renders", gt="gt"):
    write_pairs(folder / place / renders, folder / place / gt, {"00000.png": number})
    (folder / "cfg_args").write_text("Namespace(eval=True, white_background=False)")


def test_mip_splatting_has_a_set_for_each_scale(tmp_path):
    run(tmp_path, 3, renders="test_preds_-1", gt="gt_-1")
    run(tmp_path, 4, renders="test_preds_8", gt="gt_8")
    table = gsiqa.score(tmp_path, "psnr")
    assert list(table["psnr"]) == psnr(4, 3)
    assert list(table["set"]) == [f"{ITERATION}/test_preds_{scale}" for scale in (8, -1)]
    assert set(table["view"]) == {"novel"}


def test_no_mean_runs_over_two_iterations(tmp_path, capsys):
    run(tmp_path, 8, place="test/ours_7000")
    run(tmp_path, 2)
    score(tmp_path, "--scorer", "psnr", "--iteration", "all")
    means = capsys.readouterr().out.splitlines()[-2:]
    assert [float(line.split()[-1]) for line in means] == psnr(8, 2)


def test_a_fly_through_of_2dgs_has_no_reference(tmp_path, capsys):
    run(tmp_path, 3)
    run(tmp_path, 90, place="traj/ours_30000")
    save(tmp_path / ITERATION / "vis/depth_00000.tiff", BASE)
    assert list(gsiqa.score(tmp_path, "psnr")["psnr"]) == psnr(3)
    assert "fly-through" in capsys.readouterr().out
    for folder in ("traj", "traj/ours_30000/renders"):
        with pytest.raises(gsiqa.GsiqaError, match=r"needs a reference.*\(1\)"):
            gsiqa.score(tmp_path / folder, "psnr")


def test_hac_keeps_error_maps_and_a_copy_of_its_code(tmp_path):
    for number, rate in enumerate(("0.002", "0.004"), 1):
        run(tmp_path / "garden" / rate, number)
        for other in (f"{ITERATION}/errors/00000.png", "backup/assets/teaser.png"):
            save(tmp_path / "garden" / rate / other, BASE)
    assert list(gsiqa.score(tmp_path, "psnr")["psnr"]) == psnr(1, 2)


def test_gsplats_2dgs_trainer_is_known_by_its_other_files(tmp_path):
    save(tmp_path / "renders/val_0000.png", np.hstack(pair(5)[::-1]))
    with pytest.raises(gsiqa.GsiqaError, match="needs a reference"):
        gsiqa.score(tmp_path, "psnr")
    save(tmp_path / "renders/val_0000_normal_29999.png", BASE)
    assert list(gsiqa.score(tmp_path, "psnr")["psnr"]) == psnr(5)


@pytest.mark.parametrize("captions", [0, 20])
def test_lichtfeld_studio_sets_a_gap_between_the_two(tmp_path, captions):
    render, reference = pair(6)
    gap = np.full((len(render), 4, 3), 255, np.uint8)
    for name, tiles in {"0": [render], "1": [render, gap, render]}.items():
        row = np.hstack([reference, gap, *tiles])
        band = np.full((captions, row.shape[1], 3), 31, np.uint8)
        save(tmp_path / f"eval_step_7000/{name}.png", np.vstack([band, row]))
    save(tmp_path / "eval_step_7000/depth/0_rgb_depth.png", BASE)
    with pytest.warns(UserWarning, match=r"1 of 2 .*1\.png is not just a photograph and a render"):
        table = gsiqa.score(tmp_path, "psnr")
    assert list(table["psnr"][:1]) == psnr(6)


def test_a_folder_of_renders_finds_the_references_beside_it(tmp_path):
    run(tmp_path, 7)
    table = gsiqa.score(tmp_path / ITERATION / "renders", "psnr")
    assert (list(table["psnr"]), table["view"][0]) == (psnr(7), "novel")


def on_a_background(colour):
    """A render that is 10 levels off, so that it does not show the background that was meant."""
    alpha = np.zeros((*BASE.shape[:2], 1), np.uint8)
    alpha[10:30, 10:30] = 255
    return np.where(alpha, BASE + 10, np.uint8(colour) - 10), np.dstack([BASE, alpha])


@pytest.mark.parametrize("named", ["", "00000.png", "../../.."])
def test_cfg_args_gives_the_background_of_any_render_below_it(tmp_path, named):
    render, photo = on_a_background([255, 255, 255])
    renders = tmp_path / "lego" / ITERATION / "renders"
    save(renders / "00000.png", render)
    save(tmp_path / "photos/00000.png", photo)
    (tmp_path / "lego/cfg_args").write_text("Namespace(source_path='a,b', white_background=True)")
    assert list(gsiqa.score(renders / named, "psnr", tmp_path / "photos")["psnr"]) == psnr(10)
    chosen = gsiqa.score(renders / named, "psnr", tmp_path / "photos", background="black")
    assert chosen["psnr"][0] < 5


@pytest.mark.parametrize("given", ["p", "p/color", "p/color/cam", "flat.tar.gz", "nested.tar.gz"])
def test_nerfbaselines_gives_a_background_and_masks(tmp_path, given):
    render, photo = on_a_background([200, 40, 90])
    mask = np.full(BASE.shape[:2], 255, np.uint8)
    mask[:, 12:], render[:, 12:] = 0, 0
    for folder, pixels in {"color": render, "gt-color": photo, "mask": mask}.items():
        save(tmp_path / "p" / folder / "cam/a.png", pixels)
    info = {"render_dataset_metadata": {"background_color": [200, 40, 90]}}
    (tmp_path / "p/info.json").write_text(json.dumps(info))
    for name, top in {"flat": ".", "nested": "p"}.items():
        with tarfile.open(tmp_path / f"{name}.tar.gz", "w:gz") as tar:
            tar.add(tmp_path / "p", arcname=top)
    reference = tmp_path / "p/gt-color/cam" if given.endswith("cam") else None
    # A quarter of the pixels are 10 levels off, and the others count as equal.
    assert list(gsiqa.score(tmp_path / given, "psnr", reference)["psnr"]) == psnr(5)


def test_a_render_without_its_mask_is_named(tmp_path):
    write_pairs(tmp_path / "color", tmp_path / "gt-color", {"a.png": 1, "b.png": 2})
    save(tmp_path / "mask/a.png", BASE[..., 0])
    with pytest.raises(gsiqa.GsiqaError, match=r"no mask for .*b\.png"):
        gsiqa.score(tmp_path, "psnr")


def test_whatever_pillow_reads_is_scored_and_sidecars_are_quiet(tmp_path, capsys):
    kinds = ("ppm", "qoi", "TGA", "jp2", "pcx")
    names = {f"{number}/a.{kind}": number for number, kind in enumerate(kinds, 1)}
    write_pairs(tmp_path / "r", tmp_path / "gt", names)
    for side in ("r", "gt"):
        save(tmp_path / side / "6/a.avif", BASE)
        for name in ("Thumbs.db", "1/a.json", "1/a.npy", "2/a.xmp", "points.pcd", "input.ply"):
            (tmp_path / side / name).write_text("no picture")
    (tmp_path / "gt/1/a.dng").write_text("the camera's raw file of a photograph that is there")
    table = gsiqa.score(tmp_path / "r", "psnr", tmp_path / "gt")
    assert (list(table["psnr"][:5]), table["psnr"][5]) == (psnr(1, 2, 3, 4, 5), 100)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("name", ["room/a.exr", "garden/a.exr", "room/a.jxl", "room/a.npy"])
def test_a_file_that_cannot_be_decoded_is_named(tmp_path, name):
    write_pairs(tmp_path / "r", tmp_path / "gt", {"garden/a.png": 2})
    for side in ("r", "gt"):
        (tmp_path / side / name).parent.mkdir(exist_ok=True)
        (tmp_path / side / name).write_bytes(b"v/1\x01")
    out = tmp_path / "o.csv"
    with pytest.raises(SystemExit, match=rf"\(1\):\n  {name}: "):
        score(tmp_path / "r", "--reference", tmp_path / "gt", "--scorer", "psnr", "--out", out)
    assert list(pd.read_csv(out)["psnr"].dropna()) == psnr(2)


@pytest.mark.parametrize(
    ("file", "row", "cause"),
    [
        ("room/cfg_args", "room", "no renders"),
        ("room/frames/0.png", "room", "no tool's layout"),
        ("garden/train/ours_7000/gt/00000.png", "garden/train/ours_7000", "no renders"),
    ],
)
def test_a_scene_that_cannot_be_scored_gets_a_row(tmp_path, file, row, cause):
    run(tmp_path / "garden", 4)
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).touch()
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/room.txt").touch()
    with pytest.warns(UserWarning, match=f"1 of 2 .* {row}: .*{cause}"):
        table = gsiqa.score(tmp_path, "psnr")
    assert list(table["psnr"].dropna()) == psnr(4)


def test_a_scene_without_references_beside_others_is_named(tmp_path):
    run(tmp_path / "garden", 4)
    save(tmp_path / "room" / ITERATION / "renders/00000.png", BASE)
    with pytest.raises(gsiqa.GsiqaError, match=r"needs a reference.*\n.*room"):
        gsiqa.score(tmp_path, "psnr")


def test_frame_folders_and_label_tables_take_the_same_formats(tmp_path):
    write_pairs(tmp_path / "r", tmp_path / "gt", {"1.ppm": 2, "2.qoi": 8})
    table = gsiqa.score(tmp_path / "r", "psnr", tmp_path / "gt", video=True)
    assert list(table["psnr"]) == psnr(4)
    assert Locator(tmp_path).find("R\\2") == [str(tmp_path / "r/2.qoi")]


def test_a_tie_between_references_names_both(tmp_path):
    for name in ("r/a.png", "gt/a.jpg", "gt/a.bmp"):
        save(tmp_path / name, BASE)
    with pytest.raises(gsiqa.GsiqaError, match=r"a\.png could be a\.bmp or a\.jpg"):
        gsiqa.score(tmp_path / "r", "psnr", tmp_path / "gt")
