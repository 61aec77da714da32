"""A splat's row."""

import json

import numpy as np
import pytest

import gsiqa
from gsiqa.analysis.fusion import write_fusion
from gsiqa.analysis.fusion.formula import Fusion, Term
from gsiqa.splat.comparison import ReferenceViews, ViewOptions
from gsiqa.splat.files import write_splat
from tests.scoring.renders import score
from tests.splats import cloud

VIEWS = {"size": 64, "frames": 4}


@pytest.fixture
def files(tmp_path):
    model = cloud(400, 0)
    write_splat(tmp_path / "full.ply", model)
    write_splat(tmp_path / "web/flat.ply", model, degree=0)
    write_splat(tmp_path / "web/same.spz", model)
    return tmp_path / "web", tmp_path / "full.ply"


def test_a_row_has_the_mean_and_the_worst_view_over_the_models_pixels(files, monkeypatch):
    web, full = files
    views = ReferenceViews(full, ViewOptions((64, None), frames=4))
    errors = [
        np.square(pair.picture - pair.reference.astype(float)).mean() / pair.coverage
        for pair in views.pairs(views.read(web / "flat.ply"))
    ]
    expected = 10 * np.log10(255**2 / np.array(errors))
    drawn, draw = [], ReferenceViews._draw
    monkeypatch.setattr(ReferenceViews, "_draw", lambda *given: drawn.append(1) or draw(*given))
    table = gsiqa.score(web, ["psnr", "ssim"], full, **VIEWS)
    assert len(drawn) == 3 * 4
    first = ["id", "psnr", "ssim", "psnr_worst", "ssim_worst", "size_mb", "gaussians"]
    assert list(table)[:7] == first
    row = table.iloc[0]
    assert list(row[["psnr", "psnr_worst"]]) == pytest.approx([expected.mean(), expected.min()])
    assert (row["size_mb"], row["gaussians"]) == ((web / "flat.ply").stat().st_size / 1e6, 400)


def test_checkpoints_fusions_and_calls_see_the_same_views(files, toy_run, tmp_path):
    web, full = files
    terms = [Term(metric="psnr", origin=1, unit=2)]
    write_fusion(tmp_path / "mix.json", Fusion(name="x", combine="sum", terms=terms))
    scorers = ["psnr", tmp_path / "mix.json", toy_run / "best.ckpt"]
    row = gsiqa.score(web / "flat.ply", scorers, full, frames=2).iloc[0]
    assert row["mix_worst"] == pytest.approx((row["psnr_worst"] - 1) / 2)
    assert row["tiny_cnn_worst"] < row["tiny_cnn"]
    assert gsiqa.load("psnr", frames=2)(web / "flat.ply", full) == row["psnr"]


def test_the_gate_names_the_cause_and_a_damaged_file_spoils_its_row_alone(files, tmp_path, capsys):
    web, full = files
    job = [web, "--reference", full, "--size=64", "--frames=4", "--scorer=ssim"]
    job += ["--min=psnr_worst=32", "--out", tmp_path / "o.json", "--maps", tmp_path / "maps"]
    with pytest.raises(SystemExit) as ended:
        score(*job)
    assert ended.value.code == 3
    assert "below 32. Likely cause: harmonics dropped" in capsys.readouterr().out
    assert (tmp_path / "maps/flat.ply.ssim.png").exists()
    (web / "cut.spz").write_bytes((web / "same.spz").read_bytes()[:200])
    with pytest.raises(SystemExit, match=r"cut\.spz"):
        score(*job)
    rows = json.loads((tmp_path / "o.json").read_text())
    assert [row["passed"] for row in rows] == [False, False, True]
