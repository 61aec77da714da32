"""The page of `score --report`."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import gsiqa
from gsiqa.report import score_crops
from gsiqa.splat.files import write_splat
from tests.scoring.pictures import save, scene
from tests.splats import cloud
from tests.studies import write_video

PHOTOGRAPH = scene() // 2


def pictures_in(page):
    found = re.findall(r'src="data:image/jpeg;base64,([^"]+)"', page)
    return [np.array(Image.open(io.BytesIO(base64.b64decode(each))), float) for each in found]


def test_the_page_of_splats_stands_alone_and_names_stay_text(tmp_path):
    model, name = cloud(200, 0), "<img src=x onerror=alert(1)>$_$.ply"
    write_splat(tmp_path / "full.ply", model)
    write_splat(tmp_path / "web" / name, model, degree=0)
    write_splat(tmp_path / "web/same.spz", model)
    job = tmp_path / "web", "psnr", tmp_path / "full.ply"
    gsiqa.score(*job, size=48, frames=2, min={"psnr": 32}, report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "1 of 2 files passes (psnr at least 32); the smallest that does is same.spz" in page
    assert "Size against quality" in page and page.count('type="range"') == 4
    assert "<img src=x" not in page and not re.search(r'(src|href)="(?!data:)', page)


def test_a_video_shows_its_worst_frame_and_where_it_differs(tmp_path):
    frames = np.array([PHOTOGRAPH] * 4)
    reference = write_video(tmp_path / "gt.mkv", frames, "ffv1", "bgr0")
    frames[2, :32, :32] += 80
    video = write_video(tmp_path / "a.mkv", frames, "ffv1", "bgr0")
    gsiqa.score(video, "psnr", reference, report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    before, after, error = pictures_in(page)
    assert "frame 3 of 4" in page
    assert abs(before - PHOTOGRAPH).mean() < 2 and abs(after - frames[2]).mean() < 2
    assert error[:32, :32].mean() > 100 and error[40:].max() < 20


def test_the_figure_crops_where_methods_differ_and_not_where_all_fail(tmp_path, monkeypatch):
    for method, view in np.ndindex(2, 3):
        render = PHOTOGRAPH + 1 + method
        render[:40, :40] += 100
        render[120:130, 150:160] += np.uint8(40 * method * (view == 1))
        folder = tmp_path / "output" / "ab"[method] / "garden/test/ours_7"
        save(folder / f"renders/{view}.png", render)
        save(folder / f"gt/{view}.png", PHOTOGRAPH)
    seen, grid = {}, score_crops.crop_grid
    monkeypatch.setattr(score_crops, "crop_grid", lambda c, *rest: seen.update(c) or grid(c, *rest))
    table = gsiqa.score(tmp_path / "output", "psnr", report=tmp_path / "report")
    crop = seen["garden"]
    assert crop.view == "1"
    assert [(side.start + side.stop) / 2 for side in crop.box] == pytest.approx([125, 155], abs=2)
    assert (tmp_path / "report/where_the_methods_differ_most.pdf").read_bytes()[:4] == b"%PDF"
    assert "a has the best mean psnr" in table.attrs["conclusion"]


def test_a_report_never_replaces_an_input(tmp_path):
    save(tmp_path / "a.png", PHOTOGRAPH)
    (tmp_path / "scores.csv").write_text("path,reference\na.png,a.png\n")
    with pytest.raises(gsiqa.GsiqaError, match="being read"):
        gsiqa.score(tmp_path / "scores.csv", "psnr", report=tmp_path)
